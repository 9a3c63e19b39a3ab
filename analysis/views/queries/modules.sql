-- Modules
-- group: application
SELECT DISTINCT name AS "Name"
FROM (SELECT source AS name FROM ModuleRequire UNION ALL SELECT requiredModule FROM ModuleRequire)
WHERE length(name) > 0 ORDER BY name
