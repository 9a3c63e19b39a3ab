-- title: Slow file {subject}s hold threads up[ in {frame}]
-- evidence: {calls:count} took {waited_ns:duration} in {window_ns:duration}, which is {score:number}
--   threads waiting on average. The longest took {longest_ns:duration}, on {path:private}.
-- advice: Buffer or batch this I/O, move it off the threads that serve requests, or use a faster disk.
-- command: jfrkit view File{event} {input}
-- info: score >= 0.1 AND waited_ns >= 500e6
-- warning: score >= 0.25 AND waited_ns >= 1e9
-- needs: FileRead FileWrite FileForce
-- kind: wait
-- chart: waiting

-- Standard input and pipes to other processes have no path, and are read by waiting.
WITH calls AS (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, path, 'Read' AS event FROM FileRead
    UNION ALL
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, path, 'Write' FROM FileWrite
    UNION ALL
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, path, 'Force' FROM FileForce)
SELECT *, iif(event = 'Force', 'sync', lower(event)) AS subject, waited_ns / window_ns AS score,
       app_frame(stackId) AS frame
FROM (SELECT jvm, window_ns, event, count(*) AS calls, total(min(duration_ns, window_ns)) AS waited_ns,
             max(duration_ns) AS longest_ns, last(path, duration_ns) AS path,
             last(stackId, duration_ns) AS stackId, min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
      FROM calls CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
      WHERE path != '' AND path NOT GLOB '/dev/[st][tt][dy]*'
      GROUP BY stretch, (startTime_ns - start_ns) / window_ns, event)
