-- Contention by Thread
-- group: application
SELECT jvm,
       eventThread AS "Thread",
       count(*) AS "Count",
       avg(duration_ns) AS "Avg_ns",
       percentile_exclusive(duration_ns, 90) AS "P90_ns",
       max(duration_ns) AS "Max._ns"
FROM JavaMonitorEnter
GROUP BY jvm, eventThread_javaThreadId, eventThread ORDER BY max(duration_ns) DESC
