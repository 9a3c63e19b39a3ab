-- Socket Writes by Host
-- group: application
SELECT host AS "Host",
       sum(count) AS "Writes",
       sum(sum_bytesWritten_bytes) AS "Total Written_bytes"
FROM SocketWrite_sums
GROUP BY host ORDER BY 3 DESC
