-- title: The recorder dropped events
-- evidence: It lost {lost_bytes:bytes} in {losses:count} buffers, so counts and totals are too low.
-- advice: Record fewer events, or raise -XX:FlightRecorderOptions=memorysize.
-- command: jfrkit print --events DataLoss {input}
-- warning: lost_bytes > 0
-- needs: DataLoss

SELECT jvm, count(*) AS losses, total(amount_bytes) AS lost_bytes, min(startTime_ns) AS from_ns,
       max(startTime_ns) AS to_ns, 0.1 AS score
FROM DataLoss GROUP BY jvm
