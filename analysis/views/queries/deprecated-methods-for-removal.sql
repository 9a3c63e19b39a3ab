-- Deprecated Methods for Removal
-- group: application
-- needs: a recording that starts with the JVM
SELECT method || coalesce(format_parameters("method.descriptor"), '') AS "Deprecated Method",
       group_concat(DISTINCT
         (SELECT class FROM frames f WHERE f.stackId = d.stackId AND depth = 0)) AS "Called from Class"
FROM DeprecatedInvocation d WHERE forRemoval
GROUP BY 1 ORDER BY 1
