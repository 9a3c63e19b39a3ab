-- title: Threads queue for a lock of {subject}[ in {frame}]
-- evidence: {waits:count} waits took {waited_ns:duration} in {window_ns:duration}, which is
--   {score:number} threads blocked on average. The longest took {longest_ns:duration}.
-- advice: Hold the lock for less time, and never across I/O or sleep; or split what it guards.
-- command: jfr2flame --lock --total {input} locks.html
-- info: score >= 0.1 AND waited_ns >= 300e6
-- warning: score >= 0.5 AND waited_ns >= 1e9
-- critical: score >= 10 AND waited_ns >= 10e9
-- needs: JavaMonitorEnter ThreadPark
-- kind: lock
-- chart: waiting

WITH waits AS (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, monitorClass AS class
    FROM JavaMonitorEnter
    UNION ALL
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId,
           substr(parkedClass, 1, instr(parkedClass || '$', '$') - 1)
    FROM ThreadPark
    WHERE parkedClass GLOB 'java.util.concurrent.locks.Reentrant*'
       OR parkedClass GLOB 'java.util.concurrent.locks.StampedLock*'),
stacks AS (
    SELECT jvm, stretch, window_ns, (startTime_ns - start_ns) / window_ns AS slot, class, stackId,
           count(*) AS waits, total(min(duration_ns, window_ns)) AS waited_ns,
           max(duration_ns) AS longest_ns, min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
    FROM waits CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
    GROUP BY stretch, slot, class, stackId)
SELECT *, waited_ns / window_ns AS score, ifnull(app_frame(stackId), top_frame(stackId)) AS frame
FROM (SELECT jvm, window_ns, class AS subject, sum(waits) AS waits, sum(waited_ns) AS waited_ns,
             max(longest_ns) AS longest_ns, last(stackId, waited_ns) AS stackId,
             min(from_ns) AS from_ns, max(to_ns) AS to_ns
      FROM stacks GROUP BY stretch, slot, class)
