-- Container CPU Usage
-- group: environment
-- layout: form
-- needs: a JVM that runs in a container
SELECT jvm,
       cpuTime_ns AS "CPU Time_ns",
       cpuUserTime_ns AS "CPU User Time_ns",
       cpuSystemTime_ns AS "CPU System Time_ns"
FROM ContainerCPUUsage
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
