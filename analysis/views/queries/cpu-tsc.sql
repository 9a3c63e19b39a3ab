-- CPU Time Stamp Counter
-- group: environment
-- layout: form
SELECT jvm,
       fastTimeAutoEnabled AS "Trusted Platform",
       fastTimeEnabled AS "Fast Time",
       fastTimeFrequency_hz AS "Fast Time Frequency_hz",
       osFrequency_hz AS "OS Frequency_hz"
FROM CPUTimeStampCounter
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
