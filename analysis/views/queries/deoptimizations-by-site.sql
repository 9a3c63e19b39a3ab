-- Deoptimization by Site
-- group: jvm
SELECT method || coalesce(format_parameters("method.descriptor"), '') AS "Method",
       last(lineNumber, startTime_ns) AS "Line Number",
       last(bci, startTime_ns) AS "Bytecode Index",
       count(*) AS "Count"
FROM Deoptimization
GROUP BY 1 ORDER BY 4 DESC
