-- Longest Class Loading
-- group: application
SELECT jvm,
       startTime AS "Time_utc",
       loadedClass AS "Loaded Class",
       duration_ns AS "Load Time_ns"
FROM ClassLoad
ORDER BY duration_ns DESC LIMIT 25
