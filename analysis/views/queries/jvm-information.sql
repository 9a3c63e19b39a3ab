-- JVM Information
-- group: jvm
-- layout: form
SELECT jvm,
       pid AS "PID",
       jvmStartTime AS "VM Start_utc",
       jvmName AS "Name",
       jvmVersion AS "Version",
       jvmArguments AS "VM Arguments",
       javaArguments AS "Program Arguments"
FROM JVMInformation
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
