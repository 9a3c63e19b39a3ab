-- Finalizers
-- group: application
SELECT jvm,
       finalizableClass AS "Class Overriding Finalize",
       objects AS "Finalizable Objects on Heap",
       totalFinalizersRun AS "Finalizers Run"
FROM FinalizerStatistics
GROUP BY jvm, finalizableClass HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, objects DESC
