-- title: The heap stays {share:percent} full after collection
-- evidence: None of {collections:count} collections in a row left less than {used_bytes:bytes} of at
--   most {max_bytes:bytes}.
-- advice: An OutOfMemoryError is near. Raise -Xmx, or find what holds the memory with
--   jfrkit record --live --roots.
-- command: jfrkit view gc {input}
-- warning: collections >= 3 AND (share >= 0.90 OR share >= 0.80 AND full_collections >= 2)
-- critical: share >= 0.95 AND full_collections >= 2
-- missing: no collection was recorded; it takes jdk.GarbageCollection and jdk.GCHeapSummary, and
--   enough time for one
-- explains: gc.pauses gc.full gc.long-pause gc.stalls gc.humongous
-- kind: live
-- chart: heap

-- The least of five collections, since one alone may have left old garbage.
SELECT jvm, max_bytes, collections, full_collections, used_bytes,
       min(from_ns) OVER alike AS from_ns, max(to_ns) OVER alike AS to_ns,
       1.0 * used_bytes / max_bytes AS share, 1.0 * used_bytes / max_bytes AS score
FROM (SELECT jvm, max_bytes, count(*) OVER run AS collections, min(used_bytes) OVER run AS used_bytes,
             sum(is_full) OVER run AS full_collections, min(time_ns) OVER run AS from_ns,
             time_ns AS to_ns
      FROM heap_after_gc WHERE max_bytes > 0
      WINDOW run AS (PARTITION BY jvm ORDER BY time_ns ROWS 4 PRECEDING))
WHERE collections = 1 OR used_bytes >= 0.8 * max_bytes
WINDOW alike AS (PARTITION BY jvm, collections = 1)
