-- Container CPU Throttling
-- group: environment
-- layout: form
-- needs: a JVM that runs in a container
SELECT jvm,
       cpuElapsedSlices AS "CPU Elapsed Slices",
       cpuThrottledSlices AS "CPU Throttled Slices",
       cpuThrottledTime_ns AS "CPU Throttled Time_ns"
FROM ContainerCPUThrottling
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
