-- CPU Information
-- group: environment
-- layout: form
SELECT jvm,
       cpu AS "Type",
       sockets AS "Sockets",
       cores AS "Cores",
       hwThreads AS "Hardware Threads",
       description AS "Description"
FROM CPUInformation
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
