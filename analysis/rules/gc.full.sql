-- title: Full collections stop the application for {share:percent} of the time
-- evidence: {pauses:count} in {window_ns:duration} took {paused_ns:duration}. The longest, {name},
--   took {longest_ns:duration} and was caused by {cause}.[ {frame} allocates
--   {allocated_share:percent} of all bytes.]
-- advice: The old generation fills faster than it is collected. Give the heap more room with -Xmx,
--   or keep short-lived data for less time, so that it is not promoted.
-- command: jfrkit view gc {input}
-- warning: is_fallback OR pauses >= 3 AND share >= 0.05
-- critical: share >= 0.30 AND paused_ns >= 1e9
-- needs: GarbageCollection
-- explains: gc.pauses gc.long-pause allocation.hot-spot
-- kind: alloc
-- chart: pauses

-- For Serial and Parallel a full collection is routine; for the others it is a failure.
SELECT *, share AS score
FROM (SELECT jvm, window_ns, count(*) AS pauses, sum(paused_ns) AS paused_ns,
             max(longest_ns) AS longest_ns, last(name, longest_ns) AS name,
             last(cause, longest_ns) AS cause, min(1, total(paused_ns) / window_ns) AS share,
             min(from_ns) AS from_ns, max(to_ns) AS to_ns,
             jvm IN (SELECT jvm FROM collections
                     WHERE name IN ('G1New', 'G1Full', 'ConcurrentMarkSweep', 'Shenandoah')) AS is_fallback
      FROM collections WHERE is_full AND NOT is_requested GROUP BY stretch, slot)
LEFT JOIN top_allocators USING (jvm)
