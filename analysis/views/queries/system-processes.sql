-- System Processes
-- group: environment
SELECT jvm,
       min(startTime) AS "First Observed_utc",
       max(startTime) AS "Last Observed_utc",
       pid AS "PID",
       last(commandLine, startTime_ns) AS "Command Line"
FROM SystemProcess
GROUP BY jvm, pid ORDER BY jvm, CAST(pid AS INTEGER)
