-- title: {frame} allocates {allocated_share:percent} of all bytes
-- evidence: The JVM allocates {per_second:bytes} a second, by {samples:count} samples. This method's
--   largest part is {class}.
-- advice: Reuse these objects or make fewer, and collections become rarer.
-- command: jfr2flame --alloc --total {input} alloc.html
-- info: allocated_share >= 0.25 AND per_second >= 50e6 AND samples >= 30
-- missing: no allocations were sampled; record with settings=profile, or jfrkit record --alloc
-- kind: alloc
-- chart: allocation

SELECT *, allocated_bytes * 1e9 / recorded_ns AS per_second, allocated_share / 2 AS score
FROM top_allocators JOIN spans USING (jvm) WHERE frame IS NOT NULL
