-- Safepoints
-- group: jvm
SELECT jvm,
       startTime AS "Start Time_utc",
       (SELECT min(e.startTime_ns) - b.startTime_ns FROM SafepointEnd e
        WHERE e.jvm = b.jvm AND e.safepointId = b.safepointId) AS "Duration_ns",
       (SELECT s.duration_ns FROM SafepointStateSynchronization s
        WHERE s.jvm = b.jvm AND s.safepointId = b.safepointId) AS "State Synchronization_ns",
       jniCriticalThreadCount AS "JNI Critical Threads",
       totalThreadCount AS "Total Threads"
FROM SafepointBegin b
ORDER BY jvm, startTime_ns
