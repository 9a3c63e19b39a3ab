-- title: {subject} operations stop the application for {score:percent} of the time
-- evidence: {operations:count} in {window_ns:duration} took {paused_ns:duration} at safepoints, the
--   longest {longest_ns:duration}[, for thread "{caller:private}"].
-- advice: Ask for them less often. Thread dumps, heap dumps and class redefinitions, often from
--   a monitoring tool, stop every thread.
-- command: jfrkit view vm-operations {input}
-- info: score >= 0.02 AND paused_ns >= 200e6
-- warning: score >= 0.05 AND paused_ns >= 300e6 OR longest_ns >= 1e9
-- critical: score >= 0.30 AND paused_ns >= 1e9
-- needs: ExecuteVMOperation
-- chart: pauses

-- Collections have rules of their own, and a recorder's search for GC roots was asked for.
SELECT jvm, window_ns, operation AS subject, count(*) AS operations, sum(duration_ns) AS paused_ns,
       max(duration_ns) AS longest_ns, last(caller, duration_ns) AS caller,
       min(1, total(duration_ns) / window_ns) AS score, min(startTime_ns) AS from_ns,
       max(endTime_ns) AS to_ns
FROM ExecuteVMOperation CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
WHERE safepoint
GROUP BY stretch, (startTime_ns - start_ns) / window_ns, operation
HAVING operation NOT REGEXP '^(G1|[XZ][A-Z]|Shenandoah|CMS|JFROldObject|.*Collect|.*GC).*'
