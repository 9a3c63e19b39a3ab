-- Native Memory Reserved
-- group: jvm
-- needs: a JVM that was started with -XX:NativeMemoryTracking=summary
SELECT jvm,
       type AS "Memory Type",
       first(reserved_bytes, startTime_ns) AS "First Observed_bytes",
       avg(reserved_bytes) AS "Average_bytes",
       last(reserved_bytes, startTime_ns) AS "Last Observed_bytes",
       max(reserved_bytes) AS "Maximum_bytes"
FROM NativeMemoryUsage
GROUP BY jvm, type ORDER BY jvm, max(reserved_bytes) DESC
