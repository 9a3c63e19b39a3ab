-- title: The recording is too poor to judge the whole JVM
-- evidence: It covers {span_ns:duration}[, and says nothing of {lacks}].
-- advice: Record for a minute or more under load, with -XX:StartFlightRecording=settings=profile.
-- command: jfrkit view events-by-count {input}
-- info: span_ns < 3e9 OR lacks IS NOT NULL

WITH subjects(jvm, subject) AS (
    SELECT jvm, 'garbage collection' FROM jvms
    WHERE jvm NOT IN (SELECT jvm FROM enabled WHERE type = 'GarbageCollection'
                      UNION SELECT jvm FROM collections)
    UNION ALL
    SELECT jvm, 'CPU time' FROM jvms
    WHERE jvm NOT IN (SELECT jvm FROM enabled WHERE type IN ('ExecutionSample', 'CPUTimeSample')
                      UNION SELECT jvm FROM top_methods)
    UNION ALL
    SELECT jvm, 'locks' FROM jvms
    WHERE jvm NOT IN (SELECT jvm FROM enabled WHERE type = 'JavaMonitorEnter'
                      UNION SELECT jvm FROM JavaMonitorEnter))
SELECT jvm, duration_ns AS span_ns, lacks, 0 AS score
FROM jvms LEFT JOIN (SELECT jvm, group_concat(subject, ' or ') AS lacks FROM subjects GROUP BY jvm) USING (jvm)
WHERE duration_ns >= 0
