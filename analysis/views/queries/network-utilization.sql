-- Network Utilization
-- group: environment
SELECT jvm,
       networkInterface AS "Network Interface",
       avg(readRate_bits_per_s) AS "Avg. Read Rate_bits_per_s",
       max(readRate_bits_per_s) AS "Max. Read Rate_bits_per_s",
       avg(writeRate_bits_per_s) AS "Avg. Write Rate_bits_per_s",
       max(writeRate_bits_per_s) AS "Max. Write Rate_bits_per_s"
FROM NetworkUtilization
GROUP BY jvm, networkInterface
