-- title: Tasks queue for an executor's threads[ in {frame}]
-- evidence: {score:number} threads on average waited for a task's result, in {waits:count} waits of up to
--   {longest_ns:duration}. At most {workers:count} other threads were at work on tasks.
-- advice: Give the executor more threads, or make its tasks shorter.
-- command: jfr2flame --wait --total {input} waits.html
-- warning: score >= 2 AND score >= 1.5 * workers AND waits >= 10
-- needs: ThreadPark
-- kind: wait
-- chart: waiting

-- Waiting for a future is normal. More waiters than workers means that tasks lie in the queue. That
-- does not hold for a CompletableFuture, of which one event loop may complete thousands.
WITH waits AS MATERIALIZED (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, eventThread_javaThreadId AS thread
    FROM ThreadPark WHERE parkedClass = 'java.util.concurrent.FutureTask'),
windows AS MATERIALIZED (
    SELECT jvm, count(*) AS waits, total(min(duration_ns, window_ns)) / window_ns AS score,
           max(duration_ns) AS longest_ns, last(stackId, duration_ns) AS stackId,
           min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
    FROM waits CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
    GROUP BY stretch, (startTime_ns - start_ns) / window_ns HAVING score >= 2),
others AS (
    SELECT jvm, eventThread_javaThreadId AS thread, stackId FROM ThreadPark WHERE jvm IN (SELECT jvm FROM windows)
    UNION SELECT jvm, eventThread_javaThreadId, stackId FROM ThreadSleep WHERE jvm IN (SELECT jvm FROM windows)
    UNION SELECT jvm, eventThread_javaThreadId, stackId FROM SocketRead WHERE jvm IN (SELECT jvm FROM windows)),
workers AS (
    SELECT jvm, count(*) AS workers
    FROM (SELECT jvm, thread FROM others
          WHERE stack_has(stackId, '*.runWorker') AND NOT stack_has(stackId, '*.getTask')
            AND NOT stack_has(stackId, '*.awaitWork')
          UNION SELECT jvm, thread FROM sampled_threads WHERE samples >= 10
          EXCEPT SELECT jvm, thread FROM waits)
    GROUP BY jvm)
SELECT windows.*, workers, app_frame(stackId) AS frame FROM windows JOIN workers USING (jvm)
