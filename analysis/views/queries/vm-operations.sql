-- VM Operations
-- group: jvm
SELECT operation AS "VM Operation",
       avg(duration_ns) AS "Average Duration_ns",
       max(duration_ns) AS "Longest Duration_ns",
       count(*) AS "Count",
       sum(duration_ns) AS "Total Duration_ns"
FROM ExecuteVMOperation
GROUP BY operation ORDER BY 5 DESC
