-- Socket Reads by Host
-- group: application
SELECT host AS "Host",
       sum(count) AS "Reads",
       sum(sum_bytesRead_bytes) AS "Total Read_bytes"
FROM SocketRead_sums
GROUP BY host ORDER BY 3 DESC
