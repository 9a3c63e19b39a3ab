-- File Writes by Path
-- group: application
SELECT path AS "Path",
       sum(count) AS "Writes",
       sum(sum_bytesWritten_bytes) AS "Total Written_bytes"
FROM FileWrite_sums
GROUP BY path ORDER BY 3 DESC
