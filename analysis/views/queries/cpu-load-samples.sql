-- CPU Load
-- group: environment
SELECT jvm,
       startTime AS "Time_utc",
       jvmUser_fraction AS "JVM User_fraction",
       jvmSystem_fraction AS "JVM System_fraction",
       machineTotal_fraction AS "Machine Total_fraction"
FROM CPULoad
ORDER BY jvm, startTime_ns
