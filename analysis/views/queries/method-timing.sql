-- Method Timing
-- group: application
-- needs: the methods to time, as in jdk.MethodTiming#filter=java.util.HashMap::resize
SELECT jvm,
       method || coalesce(format_parameters("method.descriptor"), '') AS "Timed Method",
       invocations AS "Invocations",
       minimum_ns AS "Minimum Time_ns",
       average_ns AS "Average Time_ns",
       maximum_ns AS "Maximum Time_ns"
FROM MethodTiming
GROUP BY jvm, 2 HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, average_ns DESC
