-- Event Types
-- group: environment
SELECT name AS "Name",
       fullName AS "Full Name",
       count AS "Count"
FROM event_types
ORDER BY name
