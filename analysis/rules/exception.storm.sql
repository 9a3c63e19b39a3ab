-- title: {per_second:count} exceptions are made each second
-- evidence: {thrown:count} in {counted_ns:duration}.[ Most of those recorded are {class}.]
-- advice: Each one walks the stack. Test for the case instead of catching it[, and to see where they
--   come from, set {setting}].
-- command: jfrkit view exception-by-site {input}
-- info: per_second >= 500 AND thrown >= 1000
-- warning: per_second >= 5000 AND thrown >= 5000
-- missing: it takes two readings of jdk.ExceptionStatistics, which come once a second
-- explains: allocation.hot-spot cpu.hot-method
-- kind: cpu
-- chart: cpu

WITH storms AS MATERIALIZED (
    SELECT jvm, from_ns, to_ns, thrown, to_ns - from_ns AS counted_ns,
           round(thrown * 1e9 / (to_ns - from_ns)) AS per_second
    FROM (SELECT jvm, min(startTime_ns) AS from_ns, max(startTime_ns) AS to_ns,
                 max(throwables) - min(throwables) AS thrown
          FROM ExceptionStatistics CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
          GROUP BY stretch, (startTime_ns - start_ns) / window_ns HAVING count(*) >= 2)),
stormy AS (SELECT jvm FROM storms WHERE per_second >= 500),
-- Without the exceptions' own events, allocation samples catch the making of their stack traces.
stacks AS (
    SELECT jvm, stackId, class, 1e15 * throws AS weight FROM throws WHERE throws >= 20
    UNION ALL
    SELECT jvm, stackId, NULL, sum(count) FROM stormy CROSS JOIN samples USING (jvm)
    WHERE top_frame(stackId) = 'java.lang.Throwable.fillInStackTrace' GROUP BY 1, 2),
sites AS (
    SELECT jvm, class, max(weight),
           iif(app_frame(stackId) GLOB '*Exception.<init>', caller_of(stackId, '*Exception.<init>'),
               app_frame(stackId)) AS frame
    FROM stacks GROUP BY jvm)
SELECT storms.*, class, frame, min(1, per_second / 100e3) AS score,
       iif(class IS NULL, 'jdk.JavaExceptionThrow#enabled=true', NULL) AS setting
FROM storms LEFT JOIN sites USING (jvm)
