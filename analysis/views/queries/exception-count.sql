-- Exception Statistics
-- group: application
-- layout: form
SELECT jvm,
       max(throwables) - min(throwables) AS "Exceptions Thrown"
FROM ExceptionStatistics
GROUP BY jvm
