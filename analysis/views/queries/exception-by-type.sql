-- Exceptions by Type
-- group: application
-- with: throws
SELECT thrownClass AS "Class",
       sum(count) AS "Count"
FROM throws
GROUP BY 1 ORDER BY 2 DESC, 1
