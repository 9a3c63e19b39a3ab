-- GC CPU Time
-- group: jvm
-- layout: form
SELECT jvm,
       sum(userTime_ns) AS "GC User Time_ns",
       sum(systemTime_ns) AS "GC System Time_ns",
       sum(realTime_ns) AS "GC Wall Clock Time_ns",
       max(startTime_ns) - min(startTime_ns) AS "Total Time_ns",
       count(*) AS "GC Count"
FROM GCCPUTime
GROUP BY jvm
