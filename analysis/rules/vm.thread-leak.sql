-- title: The number of threads keeps growing
-- evidence: Its low point rose in every quarter of {span_ns:duration}, from {low1:count} to {low4:count}.
-- advice: Shut executors down when they are done with, or share one with a bound.
-- command: jfrkit view thread-start {input}
-- info: is_steady AND low4 - low1 >= 50
-- warning: is_steady AND low4 - low1 >= 200
-- missing: it takes four readings of jdk.JavaThreadStatistics, which come once a second
-- explains: vm.thread-churn
-- chart: threads

SELECT *, min(low2 - low1, low3 - low2, low4 - low3) >= 0.1 * (low4 - low1) AS is_steady,
       min(1, (low4 - low1) / 5000.0) AS score
FROM (SELECT jvm, span_ns, min(activeCount) FILTER (WHERE quarter = 1) AS low1,
             min(activeCount) FILTER (WHERE quarter = 2) AS low2,
             min(activeCount) FILTER (WHERE quarter = 3) AS low3,
             min(activeCount) FILTER (WHERE quarter = 4) AS low4
      FROM (SELECT jvm, activeCount, ntile(4) OVER (PARTITION BY jvm ORDER BY startTime_ns) AS quarter
            FROM JavaThreadStatistics)
      JOIN spans USING (jvm) GROUP BY jvm HAVING count(*) >= 4)
LEFT JOIN thread_starters USING (jvm)
