-- Compiler Configuration
-- group: jvm
-- layout: form
SELECT jvm,
       threadCount AS "Thread Count",
       dynamicCompilerThreadCount AS "Uses Dynamic Number of Compiler Threads",
       tieredCompilation AS "Tiered Compilation"
FROM CompilerConfiguration
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
