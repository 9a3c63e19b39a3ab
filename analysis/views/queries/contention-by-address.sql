-- Contention by Monitor Address
-- group: application
SELECT jvm,
       address AS "Monitor Address_address",
       last(monitorClass, startTime_ns) AS "Class",
       count(DISTINCT eventThread_javaThreadId) AS "Threads",
       max(duration_ns) AS "Max Duration_ns"
FROM JavaMonitorEnter
GROUP BY jvm, address ORDER BY max(duration_ns) DESC
