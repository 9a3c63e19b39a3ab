-- Thread Allocation Statistics
-- group: application
SELECT jvm,
       thread AS "Thread",
       bytes AS "Allocated_bytes",
       1.0 * bytes / sum(bytes) OVER (PARTITION BY jvm) AS "Percentage_fraction"
FROM (
  SELECT jvm, thread, last(allocated_bytes, startTime_ns) AS bytes
  FROM ThreadAllocationStatistics GROUP BY jvm, thread_javaThreadId, thread)
ORDER BY jvm, bytes DESC
