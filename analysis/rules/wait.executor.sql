-- title: Tasks queue for an executor's threads[ in {frame}]
-- evidence: {score:number} threads on average waited for a task's result, in {waits:count} waits of up to
--   {longest_ns:duration}. At most {workers:count} other threads were at work on tasks.[ Tasks
--   waited longest in {task}.]
-- advice: Give the executor more threads, or make its tasks shorter.
-- command: jfr2flame --wait --total {input} waits.html
-- warning: score >= 2 AND score >= 1.5 * workers AND waits >= 10
-- needs: ThreadPark
-- missing: the event was not recorded; set jdk.ThreadPark#enabled=true, or use the agent's jfrsync
--   without lock
-- kind: wait
-- chart: waiting

-- Waiting for a future is normal. More waiters than workers means that tasks lie in the queue. That
-- does not hold for a CompletableFuture, of which one event loop may complete thousands.
WITH waits AS MATERIALIZED (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, eventThread_javaThreadId AS thread,
           rtrim(ifnull(eventThread, ''), '0123456789') AS pool
    FROM ThreadPark WHERE parkedClass = 'java.util.concurrent.FutureTask'),
windows AS MATERIALIZED (
    SELECT jvm, count(*) AS waits, total(min(duration_ns, window_ns)) / window_ns AS score,
           max(duration_ns) AS longest_ns, last(stackId, duration_ns) AS stackId,
           min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
    FROM waits CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
    GROUP BY stretch, (startTime_ns - start_ns) / window_ns HAVING score >= 2),
others AS (
    SELECT jvm, eventThread_javaThreadId AS thread, stackId, duration_ns FROM ThreadPark WHERE jvm IN (SELECT jvm FROM windows)
    UNION ALL SELECT jvm, eventThread_javaThreadId, stackId, duration_ns FROM ThreadSleep WHERE jvm IN (SELECT jvm FROM windows)
    UNION ALL SELECT jvm, eventThread_javaThreadId, stackId, duration_ns FROM SocketRead WHERE jvm IN (SELECT jvm FROM windows)),
tasks AS MATERIALIZED (
    SELECT * FROM (SELECT jvm, thread, stackId, total(duration_ns) AS held_ns FROM others GROUP BY 1, 2, 3)
    WHERE stack_has(stackId, '*.FutureTask.run') AND (jvm, thread) NOT IN (SELECT jvm, thread FROM waits)),
-- A task that never waits shows only in CPU samples. Threads named as the waiters are callers too.
workers AS (
    SELECT jvm, count(*) AS workers
    FROM (SELECT jvm, thread FROM tasks
          UNION SELECT jvm, thread FROM sampled_threads WHERE samples >= 10 AND name NOT GLOB 'C[12] Compiler*'
              AND (jvm, rtrim(name, '0123456789')) NOT IN (SELECT jvm, pool FROM waits))
    GROUP BY jvm)
SELECT windows.*, workers, task, app_frame(stackId) AS frame FROM windows JOIN workers USING (jvm)
LEFT JOIN (SELECT jvm, app_frame(last(stackId, held_ns)) AS task FROM tasks GROUP BY jvm) USING (jvm)
