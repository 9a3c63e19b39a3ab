-- JDK Agents
-- group: jvm
SELECT jvm,
       min(initializationTime) AS "Time_utc",
       initializationDuration_ns AS "Initialization_ns",
       name AS "Name",
       options AS "Options"
FROM (
  SELECT jvm, initializationTime, initializationDuration_ns, name, options FROM JavaAgent
  UNION ALL SELECT jvm, initializationTime, initializationDuration_ns, name, options FROM NativeAgent)
GROUP BY jvm, name, options ORDER BY 1, 2
