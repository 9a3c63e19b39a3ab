-- System Properties at Startup
-- group: environment
SELECT jvm,
       key AS "Key",
       value AS "Value"
FROM InitialSystemProperty
GROUP BY jvm, key HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, key
