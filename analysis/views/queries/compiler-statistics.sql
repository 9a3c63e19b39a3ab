-- Compiler Statistics
-- group: jvm
-- layout: form
SELECT jvm,
       compileCount AS "Compiled Methods",
       peakTimeSpent_ns AS "Peak Time_ns",
       totalTimeSpent_ns AS "Total Time_ns",
       bailoutCount AS "Bailouts",
       osrCompileCount AS "OSR Compilations",
       standardCompileCount AS "Standard Compilations",
       osrBytesCompiled_bytes AS "OSR Bytes Compiled_bytes",
       standardBytesCompiled_bytes AS "Standard Bytes Compiled_bytes",
       coalesce(nmethodsSize_bytes, nmetodsSize_bytes) AS "Compilation Resulting Size_bytes",
       coalesce(nmethodCodeSize_bytes, nmetodCodeSize_bytes) AS "Compilation Resulting Code Size_bytes"
FROM CompilerStatistics
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
