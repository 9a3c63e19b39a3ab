-- Native Library Load/Unload Failures
-- group: environment
SELECT jvm,
       type AS "Operation",
       name AS "Library",
       errorMessage AS "Error Message"
FROM (
  SELECT 'Native Library Load' AS type, jvm, startTime_ns, name, success,
    errorMessage FROM NativeLibraryLoad
  UNION ALL SELECT 'Native Library Unload' AS type, jvm, startTime_ns, name, success,
    errorMessage FROM NativeLibraryUnload)
WHERE NOT success ORDER BY jvm, startTime_ns
