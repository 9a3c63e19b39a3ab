-- Container Memory Usage
-- group: environment
-- layout: form
-- needs: a JVM that runs in a container
SELECT jvm,
       memoryFailCount AS "Memory Fail Count",
       memoryUsage_bytes AS "Memory Usage_bytes",
       swapMemoryUsage_bytes AS "Memory and Swap Usage_bytes"
FROM ContainerMemoryUsage
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
