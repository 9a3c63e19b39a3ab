-- title: Live {class} objects from {frame} keep growing
-- evidence: {samples:count} of {all_samples:count} sampled live objects[, an estimated
--   {bytes:bytes}][, growing by {per_minute:bytes} a minute], judged by their {basis}.[ They are
--   held by {holder:private}.][ The heap after collection rose by {heap_rise:bytes}.]
-- advice: Remove the objects from what holds them when they are done with, or bound it.
-- command: jfrkit leaks {input}
-- info: is_leak
-- warning: is_leak AND samples >= 10 AND (basis = 'snapshots' AND per_minute >= 1e6
--   OR score >= 0.25 AND heap_rise >= min(0.1 * max_bytes, 32e6))
-- missing: live objects were not sampled, or too little to rule out a leak (jfrkit leaks says why);
--   record for some minutes with jfrkit record --live
-- explains: memory.growth memory.heap memory.metaspace
-- kind: live
-- chart: heap

-- :leaks is the document of `jfrkit leaks --json`. What leaks, and whether the data can rule a leak
-- out, is decided there. This only grades it.
WITH processes AS MATERIALIZED (
    SELECT key AS process, value ->> '$.snapshots[#-1].samples' AS all_samples,
           value ->> 'doubt' AS doubt,
           ifnull(value ->> 'jvm',
                  (SELECT jvm FROM jvms WHERE pid IS value ->> 'pid' OR (SELECT count(*) FROM jvms) = 1)) AS jvm
    FROM json_each(:leaks, '$.processes')),
sites AS MATERIALIZED (
    SELECT value ->> 'process' AS process, value ->> 'leak' AS is_leak,
           value ->> 'evidence' AS basis, value ->> 'class' AS class, value ->> 'samples' AS samples,
           value ->> 'estimatedBytes' AS bytes, value ->> '$.holder.text' AS holder,
           iif(value ->> 'estimatedBytes', value ->> 'growthPerMinute', NULL) AS per_minute,
           rtrim(rtrim(value ->> 'site', '0123456789'), ':') AS frame
    FROM json_each(:leaks, '$.groups') WHERE value ->> 'leak'),
heaps AS (
    SELECT jvm, max(max_bytes) AS max_bytes,
           nullif(max(0, min(used_bytes) FILTER (WHERE time_ns >= end_ns - span_ns / 3)
                         - min(used_bytes) FILTER (WHERE time_ns < start_ns + span_ns / 2)), 0) AS heap_rise
    FROM heap_after_gc JOIN spans USING (jvm) GROUP BY jvm)
SELECT *, frame AS subject, 1.0 * samples / all_samples AS score
FROM processes LEFT JOIN sites USING (process) LEFT JOIN heaps USING (jvm)
WHERE is_leak OR doubt IS NULL
