-- Environment Variables
-- group: environment
SELECT jvm,
       key AS "Key",
       value AS "Value"
FROM InitialEnvironmentVariable
GROUP BY jvm, key HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, key
