-- Pinned Virtual Threads
-- group: application
SELECT app_method(stackId) AS "Method",
       count(*) AS "Pinned Count",
       max(duration_ns) AS "Longest Pinning_ns",
       sum(duration_ns) AS "Total Time Pinned_ns"
FROM VirtualThreadPinned
GROUP BY 1 ORDER BY 4 DESC
