-- Java Thread Statistics
-- group: application
SELECT jvm,
       startTime AS "Time_utc",
       activeCount AS "Active Threads",
       daemonCount AS "Daemon Threads",
       accumulatedCount AS "Accumulated Threads",
       peakCount AS "Peak Threads"
FROM JavaThreadStatistics
ORDER BY jvm, startTime_ns
