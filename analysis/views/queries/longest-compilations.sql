-- Longest Compilations
-- group: jvm
SELECT jvm,
       startTime AS "Start Time_utc",
       duration_ns AS "Duration_ns",
       method || coalesce(format_parameters("method.descriptor"), '') AS "Method",
       compileLevel AS "Compilation Level",
       succeded AS "Succeeded"
FROM Compilation
ORDER BY duration_ns DESC LIMIT 25
