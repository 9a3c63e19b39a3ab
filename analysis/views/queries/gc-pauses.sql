-- GC Pauses
-- group: jvm
-- layout: form
SELECT sum(duration_ns) AS "Total Pause Time_ns",
       count(*) AS "Number of Pauses",
       min(duration_ns) AS "Minimum Pause Time_ns",
       median(duration_ns) AS "Median Pause Time_ns",
       avg(duration_ns) AS "Average Pause Time_ns",
       percentile_exclusive(duration_ns, 90) AS "P90 Pause Time_ns",
       percentile_exclusive(duration_ns, 95) AS "P95 Pause Time_ns",
       percentile_exclusive(duration_ns, 99) AS "P99 Pause Time_ns",
       percentile_exclusive(duration_ns, 99.9) AS "P99.9% Pause Time_ns",
       max(duration_ns) AS "Maximum Pause Time_ns"
FROM GCPhasePause
HAVING count(*) > 0
