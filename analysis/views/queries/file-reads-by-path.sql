-- File Reads by Path
-- group: application
SELECT path AS "Path",
       sum(count) AS "Reads",
       sum(sum_bytesRead_bytes) AS "Total Read_bytes"
FROM FileRead_sums
GROUP BY path ORDER BY 3 DESC
