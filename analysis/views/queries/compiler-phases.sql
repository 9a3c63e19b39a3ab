-- Concurrent Compiler Phases
-- group: jvm
SELECT phaseLevel AS "Level",
       phase AS "Phase",
       avg(duration_ns) AS "Average_ns",
       percentile_exclusive(duration_ns, 95) AS "P95_ns",
       max(duration_ns) AS "Longest_ns",
       count(*) AS "Count",
       sum(duration_ns) AS "Total_ns"
FROM CompilerPhase
GROUP BY phaseLevel, phase ORDER BY phaseLevel, sum(duration_ns) DESC
