-- Contention by Site
-- group: application
SELECT topMethod AS "StackTrace",
       count(*) AS "Count",
       avg(duration_ns) AS "Avg._ns",
       max(duration_ns) AS "Max._ns"
FROM JavaMonitorEnter
GROUP BY stackId ORDER BY max(duration_ns) DESC
