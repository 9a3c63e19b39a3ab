-- Garbage Collections
-- group: jvm
SELECT jvm,
       startTime AS "Start_utc",
       gcId AS "GC ID",
       CASE WHEN (jvm, gcId) IN (SELECT jvm, gcId FROM OldGarbageCollection)
              THEN 'Old Garbage Collection'
            WHEN (jvm, gcId) IN (SELECT jvm, gcId FROM YoungGarbageCollection)
              THEN 'Young Garbage Collection'
            ELSE name END AS "Type",
       (SELECT heapUsed_bytes FROM GCHeapSummary h
        WHERE h.jvm = g.jvm AND h.gcId = g.gcId AND "when" = 'Before GC') AS "Heap Before GC_bytes",
       (SELECT heapUsed_bytes FROM GCHeapSummary h
        WHERE h.jvm = g.jvm AND h.gcId = g.gcId AND "when" = 'After GC') AS "Heap After GC_bytes",
       longestPause_ns AS "Longest Pause_ns"
FROM GarbageCollection g
ORDER BY jvm, startTime_ns
