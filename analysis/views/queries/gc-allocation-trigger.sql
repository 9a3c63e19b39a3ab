-- GC Allocation Trigger
-- group: jvm
SELECT app_method(stackId) AS "Trigger Method (Non-JDK)",
       count(*) AS "Count",
       sum(size_bytes) AS "Total Requested_bytes"
FROM AllocationRequiringGC
GROUP BY 1 ORDER BY 2 DESC, 3 DESC LIMIT 25
