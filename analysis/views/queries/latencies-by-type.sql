-- Latencies by Type
-- group: application
SELECT type AS "Event Type",
       count(*) AS "Count",
       avg(duration_ns) AS "Average_ns",
       percentile_exclusive(duration_ns, 99) AS "P 99_ns",
       max(duration_ns) AS "Longest_ns",
       sum(duration_ns) AS "Total_ns"
FROM (
  SELECT 'Java Monitor Wait' AS type, duration_ns FROM JavaMonitorWait
  UNION ALL SELECT 'Java Monitor Blocked' AS type, duration_ns FROM JavaMonitorEnter
  UNION ALL SELECT 'Java Thread Park' AS type, duration_ns FROM ThreadPark
  UNION ALL SELECT 'Java Thread Sleep' AS type, duration_ns FROM ThreadSleep
  UNION ALL SELECT 'Socket Read' AS type, duration_ns FROM SocketRead
  UNION ALL SELECT 'Socket Write' AS type, duration_ns FROM SocketWrite
  UNION ALL SELECT 'File Read' AS type, duration_ns FROM FileRead
  UNION ALL SELECT 'File Write' AS type, duration_ns FROM FileWrite)
GROUP BY type ORDER BY sum(duration_ns) DESC
