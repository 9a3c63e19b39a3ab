-- Method Calls
-- group: application
-- needs: the methods to trace, as in jdk.MethodTrace#filter=java.util.HashMap::resize
SELECT method || coalesce(format_parameters("method.descriptor"), '') AS "Traced Method",
       topMethod AS "Caller",
       sum(count) AS "Invocations"
FROM MethodTrace_sums
GROUP BY 1, 2 ORDER BY 3 DESC
