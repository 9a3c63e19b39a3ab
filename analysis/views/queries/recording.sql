-- Recording Information
-- group: environment
-- layout: form
SELECT sum(count) AS "Event Count",
       format_time(min(firstTime_ns)) AS "First Recorded Event_utc",
       format_time(max(lastTime_ns)) AS "Last Recorded Event_utc",
       max(lastTime_ns) - min(firstTime_ns) AS "Length of Recorded Events_ns",
       coalesce((SELECT last(reason, startTime_ns) FROM Shutdown),
                (SELECT last(reason, startTime_ns) FROM DumpReason)) AS "Dump Reason"
FROM event_types
HAVING sum(count) > 0
