-- title: {per_second:count} threads are started each second
-- evidence: {started:count} in {counted_ns:duration}, while at most {active:count} were alive at a reading.
-- advice: Starting a platform thread is costly. Run the tasks in a pool, or on virtual threads.
-- command: jfrkit view thread-start {input}
-- info: per_second >= 20 AND started >= 2 * active
-- warning: per_second >= 100 AND started >= 2 * active
-- missing: it takes two readings of jdk.JavaThreadStatistics, which come once a second
-- chart: threads

SELECT *, to_ns - from_ns AS counted_ns, round(started * 1e9 / (to_ns - from_ns)) AS per_second,
       min(1, started * 100e3 / (to_ns - from_ns)) AS score
FROM (SELECT jvm, max(accumulatedCount) - min(accumulatedCount) AS started, max(activeCount) AS active,
             min(startTime_ns) AS from_ns, max(startTime_ns) AS to_ns
      FROM JavaThreadStatistics CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
      GROUP BY stretch, (startTime_ns - start_ns) / window_ns HAVING count(*) >= 2)
LEFT JOIN thread_starters USING (jvm)
