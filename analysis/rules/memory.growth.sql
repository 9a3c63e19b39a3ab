-- title: The heap grows by {per_minute:bytes} a minute after collection
-- evidence: Its low point rose in every quarter of {span_ns:duration}, from {low1:bytes} to
--   {low4:bytes} of at most {max_bytes:bytes}, over {collections:count} collections of {scope}.[ At
--   this rate it is full in {left_ns:duration}.]
-- advice: If the load was steady, this is a leak. Record with jfrkit record --live --roots, and ask
--   jfrkit leaks what holds the memory.
-- command: jfrkit view gc {input}
-- info: is_steady AND score >= 0.10
-- warning: is_steady AND score >= 0.10 AND scope = 'the whole heap'
-- missing: a trend takes four collections, spread over the time; record for longer, with
--   jdk.GarbageCollection and jdk.GCHeapSummary
-- explains: memory.heap
-- kind: live
-- chart: heap

-- Young collections leave old garbage, so a rise over those alone may be no leak.
WITH points AS (
    SELECT jvm, time_ns, used_bytes, max_bytes, 'the whole heap' AS scope
    FROM heap_after_gc WHERE NOT is_young
    UNION ALL
    SELECT jvm, time_ns, used_bytes, max_bytes, 'any kind, which may leave old garbage'
    FROM heap_after_gc),
lows AS (
    SELECT jvm, scope, span_ns, max(max_bytes) AS max_bytes, count(*) AS collections,
           min(used_bytes) FILTER (WHERE quarter <= 0) AS low1,
           min(used_bytes) FILTER (WHERE quarter = 1) AS low2,
           min(used_bytes) FILTER (WHERE quarter = 2) AS low3,
           min(used_bytes) FILTER (WHERE quarter >= 3) AS low4,
           slope(used_bytes, (time_ns - start_ns) / 60e9) AS per_minute,
           last(used_bytes, time_ns) AS last_bytes
    FROM (SELECT *, (time_ns - start_ns) / (span_ns / 4 + 1) AS quarter
          FROM points JOIN spans USING (jvm))
    GROUP BY jvm, scope)
SELECT *, 1.0 * (low4 - low1) / max_bytes AS score,
       min(low2 - low1, low3 - low2, low4 - low3) >= 0.1 * (low4 - low1) AND per_minute > 0 AS is_steady,
       (max_bytes - last_bytes) / per_minute * 60e9 AS left_ns
FROM lows WHERE low1 + low2 + low3 + low4 IS NOT NULL
