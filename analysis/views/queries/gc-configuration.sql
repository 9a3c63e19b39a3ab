-- GC Configuration
-- group: jvm
-- layout: form
SELECT jvm,
       youngCollector AS "Young GC",
       oldCollector AS "Old GC",
       parallelGCThreads AS "Parallel GC Threads",
       concurrentGCThreads AS "Concurrent GC Threads",
       usesDynamicGCThreads AS "Dynamic GC Threads",
       isExplicitGCConcurrent AS "Concurrent Explicit GC",
       isExplicitGCDisabled AS "Disable Explicit GC",
       pauseTarget_ns AS "Pause Target_ns",
       gcTimeRatio AS "GC Time Ratio"
FROM GCConfiguration
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
