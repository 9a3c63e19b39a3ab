-- Monitor Inflation
-- group: application
SELECT topMethod AS "Stack Trace",
       monitorClass AS "Monitor Class",
       count(*) AS "Count",
       sum(duration_ns) AS "Total Duration_ns"
FROM JavaMonitorInflate
GROUP BY stackId, monitorClass ORDER BY 4 DESC
