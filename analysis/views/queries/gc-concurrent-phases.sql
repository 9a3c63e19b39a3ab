-- Concurrent GC Phases
-- group: jvm
SELECT name AS "Name",
       avg(duration_ns) AS "Average_ns",
       percentile_exclusive(duration_ns, 95) AS "P95_ns",
       max(duration_ns) AS "Longest_ns",
       count(*) AS "Count",
       sum(duration_ns) AS "Total_ns"
FROM (
  SELECT name, duration_ns FROM GCPhaseConcurrent
  UNION ALL SELECT name, duration_ns FROM GCPhaseConcurrentLevel1)
GROUP BY name ORDER BY sum(duration_ns) DESC
