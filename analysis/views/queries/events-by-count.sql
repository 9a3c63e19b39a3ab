-- Event Types by Count
-- group: environment
SELECT coalesce(label, fullName) AS "Event Type",
       count AS "Count"
FROM event_types WHERE count > 0
ORDER BY 2 DESC, 1
