-- Exceptions by Site
-- group: application
-- with: throws
SELECT caller_method(stackId, '*.<init>') AS "Method",
       sum(count) AS "Count"
FROM throws
GROUP BY 1 ORDER BY 2 DESC, 1
