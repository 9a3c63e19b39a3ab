-- Contention by Lock Class
-- group: application
SELECT monitorClass AS "Lock Class",
       count(*) AS "Count",
       avg(duration_ns) AS "Avg._ns",
       percentile_exclusive(duration_ns, 90) AS "P90_ns",
       max(duration_ns) AS "Max._ns"
FROM JavaMonitorEnter
GROUP BY monitorClass ORDER BY max(duration_ns) DESC
