-- GC References
-- group: jvm
SELECT jvm,
       min(startTime) AS "Time_utc",
       gcId AS "GC ID",
       sum(count) FILTER (WHERE type = 'Soft reference') AS "Soft Ref.",
       sum(count) FILTER (WHERE type = 'Weak reference') AS "Weak Ref.",
       sum(count) FILTER (WHERE type = 'Phantom reference') AS "Phantom Ref.",
       sum(count) FILTER (WHERE type = 'Final reference') AS "Final Ref.",
       sum(count) AS "Total Count"
FROM GCReferenceStatistics
GROUP BY jvm, gcId ORDER BY jvm, gcId
