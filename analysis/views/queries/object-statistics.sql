-- Objects Occupying More than 1%
-- group: application
WITH counts AS (
  SELECT jvm, startTime_ns, objectClass, count, totalSize_bytes FROM ObjectCountAfterGC
  UNION ALL SELECT jvm, startTime_ns, objectClass, count, totalSize_bytes FROM ObjectCount)
SELECT jvm,
       objectClass AS "Class",
       last(count, startTime_ns) AS "Count",
       last(totalSize_bytes, startTime_ns) AS "Heap Space_bytes",
       last(totalSize_bytes, startTime_ns) - first(totalSize_bytes, startTime_ns) AS "Increase_bytes"
FROM counts
GROUP BY jvm, objectClass
HAVING (jvm, max(startTime_ns)) IN (SELECT jvm, max(startTime_ns) FROM counts GROUP BY jvm)
ORDER BY jvm, 4 DESC
