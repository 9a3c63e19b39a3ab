-- title: Threads take up to {longest_ns:duration} to reach a safepoint
-- evidence: {safepoints:count} safepoints in {window_ns:duration} waited {waited_ns:duration} for the last
--   thread, while the others stood still.[ The hottest method is {frame}.]
-- advice: Look for a long loop with an int counter, or a huge array copy, and split it.
--   -XX:+UseCountedLoopSafepoints puts polls into such loops.
-- command: jfrkit view safepoints {input}
-- warning: score >= 0.05 AND longest_ns >= 200e6 OR longest_ns >= 1e9
-- needs: SafepointBegin
-- explains: cpu.hot-method
-- kind: cpu
-- chart: pauses

SELECT waits.*, iif(cpu_share >= 0.5, frame, NULL) AS frame
FROM (SELECT jvm, window_ns, count(*) AS safepoints, sum(duration_ns) AS waited_ns,
             max(duration_ns) AS longest_ns, min(1, total(duration_ns) / window_ns) AS score,
             min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
      FROM SafepointBegin CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
      GROUP BY stretch, (startTime_ns - start_ns) / window_ns) AS waits
LEFT JOIN top_methods USING (jvm)
