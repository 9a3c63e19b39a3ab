-- Platform Thread Start by Method
-- group: application
-- The duration is unknown for a thread whose start or end lies outside the recording.
SELECT jvm,
       format_time(min(start_ns)) AS "Start Time_utc",
       max(topMethod) AS "Stack Trace",
       max(thread) AS "Thread",
       max(end_ns) - min(start_ns) AS "Duration_ns"
FROM (
  SELECT jvm, thread, thread_javaThreadId AS id, "thread.osThreadId" AS osId, topMethod,
         startTime_ns AS start_ns, NULL AS end_ns
  FROM ThreadStart
  UNION ALL
  SELECT jvm, thread, thread_javaThreadId, "thread.osThreadId", NULL, NULL, startTime_ns
  FROM ThreadEnd)
GROUP BY jvm, id, osId ORDER BY jvm, 5 DESC NULLS FIRST, 2
