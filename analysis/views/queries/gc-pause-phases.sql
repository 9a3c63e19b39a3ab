-- GC Pause Phases
-- group: jvm
SELECT last(type, endTime_ns) AS "Type",
       name AS "Name",
       avg(duration_ns) AS "Average_ns",
       percentile_exclusive(duration_ns, 95) AS "P95_ns",
       max(duration_ns) AS "Longest_ns",
       count(*) AS "Count",
       sum(duration_ns) AS "Total_ns"
FROM (
  SELECT 'GC Phase Pause' AS type, name, endTime_ns, duration_ns FROM GCPhasePause
  UNION ALL SELECT 'GC Phase Pause Level 1' AS type, name, endTime_ns, duration_ns FROM GCPhasePauseLevel1
  UNION ALL SELECT 'GC Phase Pause Level 2' AS type, name, endTime_ns, duration_ns FROM GCPhasePauseLevel2
  UNION ALL SELECT 'GC Phase Pause Level 3' AS type, name, endTime_ns, duration_ns FROM GCPhasePauseLevel3
  UNION ALL SELECT 'GC Phase Pause Level 4' AS type, name, endTime_ns, duration_ns FROM GCPhasePauseLevel4)
GROUP BY name ORDER BY 1, sum(duration_ns) DESC
