-- Heap Configuration
-- group: jvm
-- layout: form
SELECT jvm,
       initialSize_bytes AS "Initial Heap Size_bytes",
       minSize_bytes AS "Minimum Heap Size_bytes",
       maxSize_bytes AS "Maximum Heap Size_bytes",
       usesCompressedOops AS "If Compressed Oops Are Used",
       compressedOopsMode AS "Compressed Oops Mode"
FROM GCHeapConfiguration
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
