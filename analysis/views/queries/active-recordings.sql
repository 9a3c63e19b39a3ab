-- Active Recordings
-- group: environment
SELECT jvm,
       recordingStart AS "Start_utc",
       recordingDuration_ns AS "Duration_ns",
       name AS "Name",
       destination AS "Destination",
       maxAge_ns AS "Max Age_ns",
       maxSize_bytes AS "Max Size_bytes"
FROM ActiveRecording
GROUP BY jvm, id HAVING startTime_ns = max(startTime_ns)
