-- title: Threads wait for ZGC to free memory
-- evidence: {stalls:count} allocations stalled for {stalled_ns:duration} in {window_ns:duration}, the
--   longest for {longest_ns:duration}.[ {frame} allocates {allocated_share:percent} of all bytes.]
-- advice: The application allocates faster than the collector frees. Give the heap more room with
--   -Xmx, or allocate less.
-- command: jfrkit view ZAllocationStall {input}
-- info: 1
-- warning: score >= 0.02 OR longest_ns >= 500e6
-- critical: score >= 0.5 AND stalled_ns >= 1e9
-- needs: ZAllocationStall
-- explains: allocation.hot-spot
-- kind: alloc
-- chart: allocation

SELECT *
FROM (SELECT jvm, window_ns, count(*) AS stalls, sum(duration_ns) AS stalled_ns,
             max(duration_ns) AS longest_ns, total(duration_ns) / window_ns AS score,
             min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
      FROM ZAllocationStall CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
      GROUP BY stretch, (startTime_ns - start_ns) / window_ns)
LEFT JOIN top_allocators USING (jvm)
