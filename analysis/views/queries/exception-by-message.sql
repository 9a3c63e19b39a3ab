-- Exceptions by Message
-- group: application
-- with: throws
SELECT message AS "Message",
       sum(count) AS "Count"
FROM throws
GROUP BY 1 ORDER BY 2 DESC, 1
