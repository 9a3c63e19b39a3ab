-- Class Modifications
-- group: jvm
SELECT duration_ns AS "Time_ns",
       app_method(stackId) AS "Requested By",
       type AS "Operation",
       classCount AS "Classes"
FROM (
  SELECT 'Redefine Classes' AS type, duration_ns, stackId, classCount FROM RedefineClasses
  UNION ALL SELECT 'Retransform Classes' AS type, duration_ns, stackId, classCount FROM RetransformClasses)
ORDER BY duration_ns DESC
