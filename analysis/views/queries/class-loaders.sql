-- Class Loaders
-- group: application
SELECT jvm,
       coalesce("classLoader.type", classLoader, 'bootstrap') AS "Class Loader",
       hiddenClassCount AS "Hidden Classes",
       classCount AS "Classes"
FROM ClassLoaderStatistics
GROUP BY jvm, classLoaderData HAVING startTime_ns = max(startTime_ns)
ORDER BY jvm, classCount DESC
