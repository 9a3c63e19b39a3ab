-- Memory Leak Candidates by Site
-- group: application
-- The youngest object of each group, among those of the latest snapshot.
SELECT jvm,
       allocationTime AS "Alloc. Time_utc",
       app_method(stackId) AS "Application Method",
       objectAge_ns AS "Object Age_ns",
       lastKnownHeapUsage_bytes AS "Heap Usage_bytes"
FROM OldObjectSample
WHERE (jvm, startTime_ns) IN (SELECT jvm, max(startTime_ns) FROM OldObjectSample GROUP BY jvm)
GROUP BY jvm, 3 HAVING allocationTime_ns = max(allocationTime_ns)
ORDER BY jvm, allocationTime_ns
