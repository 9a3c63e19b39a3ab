-- Thread CPU Load
-- group: application
SELECT jvm,
       eventThread AS "Thread",
       system_fraction AS "System_fraction",
       user_fraction AS "User_fraction"
FROM ThreadCPULoad
GROUP BY jvm, eventThread_javaThreadId, eventThread HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, user_fraction DESC, system_fraction DESC
