-- Native Memory Committed
-- group: jvm
-- needs: a JVM that was started with -XX:NativeMemoryTracking=summary
SELECT jvm,
       type AS "Memory Type",
       first(committed_bytes, startTime_ns) AS "First Observed_bytes",
       avg(committed_bytes) AS "Average_bytes",
       last(committed_bytes, startTime_ns) AS "Last Observed_bytes",
       max(committed_bytes) AS "Maximum_bytes"
FROM NativeMemoryUsage
GROUP BY jvm, type ORDER BY jvm, max(committed_bytes) DESC
