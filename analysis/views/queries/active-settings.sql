-- Active Settings
-- group: environment
-- needs: jdk.ActiveSetting#enabled=true
SELECT jvm,
       coalesce(label, fullName) AS "Event Type",
       coalesce(max(value) FILTER (WHERE s.name = 'enabled'), '') AS "Enabled",
       coalesce(max(value) FILTER (WHERE s.name = 'threshold'), '') AS "Threshold",
       coalesce(max(value) FILTER (WHERE s.name = 'stackTrace'), '') AS "Stack Trace",
       coalesce(max(value) FILTER (WHERE s.name = 'period'), '') AS "Period",
       coalesce(max(value) FILTER (WHERE s.name = 'cutoff'), '') AS "Cutoff",
       coalesce(max(value) FILTER (WHERE s.name = 'throttle'), '') AS "Throttle"
FROM settings s JOIN event_types USING (fullName)
GROUP BY jvm, fullName ORDER BY 1, 2
