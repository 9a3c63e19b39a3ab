-- title: GC pauses stop the application for {share:percent} of the time
-- evidence: {pauses:count} collections paused it for {paused_ns:duration} in {window_ns:duration},
--   the longest for {longest_ns:duration}.[ {frame} allocates {allocated_share:percent} of all bytes.]
-- advice: Allocate less, above all objects that outlive a young collection, or give the heap more
--   room with -Xmx.
-- command: jfrkit view gc {input}
-- warning: share >= 0.10 AND paused_ns - longest_ns >= 300e6
-- critical: share >= 0.30 AND paused_ns - longest_ns >= 1e9
-- needs: GarbageCollection
-- explains: allocation.hot-spot gc.long-pause
-- kind: alloc
-- chart: pauses

SELECT *, share AS score
FROM (SELECT jvm, window_ns, count(*) AS pauses, sum(paused_ns) AS paused_ns,
             max(longest_ns) AS longest_ns, min(1, total(paused_ns) / window_ns) AS share,
             min(from_ns) AS from_ns, max(to_ns) AS to_ns
      FROM collections WHERE NOT is_requested GROUP BY stretch, slot)
LEFT JOIN top_allocators USING (jvm)
