-- CPU Load Statistics
-- group: environment
-- layout: form
SELECT jvm,
       min(jvmUser_fraction) AS "JVM User (Minimum)_fraction",
       avg(jvmUser_fraction) AS "JVM User (Average)_fraction",
       max(jvmUser_fraction) AS "JVM User (Maximum)_fraction",
       min(jvmSystem_fraction) AS "JVM System (Minimum)_fraction",
       avg(jvmSystem_fraction) AS "JVM System (Average)_fraction",
       max(jvmSystem_fraction) AS "JVM System (Maximum)_fraction",
       min(machineTotal_fraction) AS "Machine Total (Minimum)_fraction",
       avg(machineTotal_fraction) AS "Machine Total (Average)_fraction",
       max(machineTotal_fraction) AS "Machine Total (Maximum)_fraction"
FROM CPULoad
GROUP BY jvm
