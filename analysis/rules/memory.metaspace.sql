-- title: Metaspace {state}
-- evidence: It had committed {committed_bytes:bytes}[ of at most {max_bytes:bytes}][, with
--   {classes:count} classes loaded].[ Allocations that failed with an OutOfMemoryError: {failures:count}.]
-- advice: Look for class loaders or generated classes that are never let go. If all are needed,
--   raise -XX:MaxMetaspaceSize.
-- command: jfrkit view class-loaders {input}
-- warning: score >= 0.90
-- critical: failures > 0
-- missing: its size is recorded at collections, and there was none; it takes jdk.MetaspaceSummary
-- explains: gc.full gc.pauses gc.long-pause
-- chart: heap

WITH sizes AS (
    SELECT jvm, max(metaspace_committed_bytes) AS committed_bytes FROM MetaspaceSummary GROUP BY jvm),
limits AS (
    SELECT jvm, max(value) AS max_bytes FROM UnsignedLongFlag
    WHERE name = 'MaxMetaspaceSize' AND value BETWEEN 1 AND 1e15 GROUP BY jvm),
failed AS (
    SELECT jvm, count(*) AS failures, first(app_frame(stackId), startTime_ns) AS frame
    FROM MetaspaceOOM GROUP BY jvm),
loaded AS (
    SELECT jvm, max(loadedClassCount - unloadedClassCount) AS classes
    FROM ClassLoadingStatistics GROUP BY jvm)
SELECT *, iif(failures, 1, 1.0 * committed_bytes / max_bytes) AS score,
       iif(failures, 'ran out', 'is nearly full') AS state
FROM spans LEFT JOIN sizes USING (jvm) LEFT JOIN limits USING (jvm) LEFT JOIN failed USING (jvm)
LEFT JOIN loaded USING (jvm)
WHERE committed_bytes OR failures
