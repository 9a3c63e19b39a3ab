-- title: Humongous objects start {share:percent} of the collections
-- evidence: {started:count} of {collections:count} in {window_ns:duration}, which paused for
--   {paused_ns:duration}. G1 treats an object of half a region or more as humongous.[ {frame}
--   allocates the most arrays: {bytes:bytes} of {class}.]
-- advice: Reuse the large arrays or split them, or raise -XX:G1HeapRegionSize to more than twice
--   their size.
-- command: jfr2flame --alloc --total {input} alloc.html
-- info: started >= 3 AND share >= 0.25
-- warning: started >= 10 AND share >= 0.25
-- needs: GarbageCollection
-- explains: gc.pauses gc.full gc.long-pause allocation.hot-spot
-- kind: alloc
-- chart: pauses

SELECT *, 1.0 * paused_ns / window_ns AS score
FROM (SELECT jvm, window_ns, count(*) AS collections, sum(is_humongous) AS started,
             avg(is_humongous) AS share, sum(paused_ns * is_humongous) AS paused_ns,
             min(from_ns) AS from_ns, max(to_ns) AS to_ns
      FROM (SELECT *, cause = 'G1 Humongous Allocation' AS is_humongous
            FROM collections WHERE name != 'G1Old')
      GROUP BY stretch, slot)
LEFT JOIN (SELECT jvm, frame, class, max(bytes) AS bytes
           FROM allocation_sites WHERE class LIKE '%[]' GROUP BY jvm) USING (jvm)
