-- title: Threads queue for a pool in {subject}
-- evidence: {waits:count} waits took {waited_ns:duration} in {window_ns:duration}, which is
--   {score:number} threads held up on average. The longest took {longest_ns:duration}.
-- advice: Give pooled resources back sooner, or enlarge the pool if what is behind it can take more.
-- command: jfr2flame --wait --total {input} waits.html
-- info: score >= 0.1 AND waited_ns >= 300e6 AND waits >= 5
-- warning: score >= 0.5 AND waited_ns >= 1e9 AND waits >= 5 AND threads >= 2
-- critical: score >= 10 AND waited_ns >= 10e9 AND waits >= 50
-- needs: ThreadPark JavaMonitorWait
-- missing: the event was not recorded; set jdk.ThreadPark#enabled=true, or use the agent's jfrsync
--   without lock
-- kind: wait
-- chart: waiting

-- A pool is known by the method that lends from it. Thread pools, whose idle workers wait for tasks
-- in much the same way, are left out.
WITH waits AS (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, eventThread_javaThreadId AS thread FROM ThreadPark
    UNION ALL
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, eventThread_javaThreadId FROM JavaMonitorWait),
lenders AS MATERIALIZED (
    SELECT stackId,
           (SELECT method FROM frames
            WHERE frames.stackId = waiting.stackId AND depth < 14
              AND (method REGEXP '.*(?<!Thread|Join|Worker)Pool(?!Executor)\w*\.(acquire|lease|check[oO]ut|obtain|take|get$|getResource|getPoolEntry)\w*$'
                   OR method GLOB '*.borrow*' OR method GLOB '*.getConnection*'
                   OR method GLOB 'java.util.concurrent.Semaphore.*cquire*')
            ORDER BY depth) AS lender
    FROM (SELECT DISTINCT stackId FROM waits) AS waiting)
SELECT *, waited_ns / window_ns AS score
FROM (SELECT jvm, window_ns, iif(lender GLOB 'java.*', ifnull(app_frame(stackId), lender), lender) AS subject,
             count(*) AS waits, count(DISTINCT thread) AS threads,
             total(min(duration_ns, window_ns)) AS waited_ns, max(duration_ns) AS longest_ns,
             iif(lender GLOB 'java.*', ifnull(app_frame(stackId), lender), lender) AS frame,
             min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
      FROM waits JOIN lenders USING (stackId)
           CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
      WHERE lender IS NOT NULL
      GROUP BY stretch, (startTime_ns - start_ns) / window_ns, subject)
