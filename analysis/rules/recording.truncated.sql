-- title: {share:percent} of the CPU samples have truncated stacks
-- evidence: {truncated:count} of {samples:count} lack their roots, so callers seem cheaper than they are.
-- advice: Record with -XX:FlightRecorderOptions=stackdepth=1024.
-- command: jfr2flame --cpu --rejoin {input} cpu.html
-- info: share >= 0.10 AND truncated >= 10
-- missing: no CPU samples were recorded; set jdk.ExecutionSample#enabled=true
-- kind: cpu

SELECT *, 1.0 * truncated / samples AS share, 0 AS score
FROM (SELECT jvm, sum(samples) AS samples, sum(truncated) AS truncated FROM sampled_threads GROUP BY jvm)
