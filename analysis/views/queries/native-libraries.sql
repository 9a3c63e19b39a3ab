-- Native Libraries
-- group: environment
SELECT jvm,
       name AS "Name",
       last(baseAddress, startTime_ns) AS "Base Address_address",
       last(topAddress, startTime_ns) AS "Top Address_address"
FROM NativeLibrary
GROUP BY jvm, name
ORDER BY jvm, name
