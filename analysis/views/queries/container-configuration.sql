-- Container Configuration
-- group: environment
-- layout: form
-- needs: a JVM that runs in a container
SELECT jvm,
       containerType AS "Container Type",
       cpuSlicePeriod_ns AS "CPU Slice Period_ns",
       cpuQuota_ns AS "CPU Quota_ns",
       cpuShares AS "CPU Shares",
       effectiveCpuCount AS "Effective CPU Count",
       memorySoftLimit_bytes AS "Memory Soft Limit_bytes",
       memoryLimit_bytes AS "Memory Limit_bytes",
       swapMemoryLimit_bytes AS "Memory and Swap Limit_bytes",
       hostTotalMemory_bytes AS "Container Host Total Memory_bytes"
FROM ContainerConfiguration
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
