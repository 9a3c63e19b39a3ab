-- Blocked by System.gc()
-- group: jvm
SELECT jvm,
       startTime AS "Start Time_utc",
       duration_ns AS "Duration_ns",
       stack_methods(stackId, 10) AS "Stack Trace"
FROM SystemGC WHERE NOT invokedConcurrent
ORDER BY duration_ns DESC LIMIT 25
