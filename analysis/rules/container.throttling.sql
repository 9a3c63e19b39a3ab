-- title: The container is throttled in {score:percent} of its CPU periods
-- evidence: {throttled:count} of {periods:count} periods {since} used up the quota[ of {cpus} CPUs],
--   and threads were held back for {throttled_ns:duration}.
-- advice: Raise the container's CPU limit, or run fewer threads at once.
-- command: jfrkit view container-cpu-throttling {input}
-- info: periods >= 10 AND score >= 0.02
-- warning: periods >= 10 AND score >= 0.10 AND is_recent
-- critical: periods >= 10 AND score >= 0.50 AND is_recent
-- missing: it takes a container, and jdk.ContainerCPUThrottling, which JDK 17 and later write
--   every 30 s
-- explains: cpu.saturated vm.time-to-safepoint cpu.hot-method
-- kind: cpu
-- chart: cpu

-- The counters run from the container's start, which is all that a single reading can tell of.
WITH steps AS (
    SELECT jvm, lag(startTime_ns) OVER readings AS from_ns, startTime_ns AS to_ns,
           cpuElapsedSlices - lag(cpuElapsedSlices, 1, 0) OVER readings AS periods,
           cpuThrottledSlices - lag(cpuThrottledSlices, 1, 0) OVER readings AS throttled,
           cpuThrottledTime_ns - lag(cpuThrottledTime_ns, 1, 0) OVER readings AS throttled_ns,
           count(*) OVER (PARTITION BY jvm) > 1 AS is_recent
    FROM ContainerCPUThrottling WHERE cpuElapsedSlices >= 0
    WINDOW readings AS (PARTITION BY jvm ORDER BY startTime_ns)),
windows AS (
    SELECT jvm, is_recent, sum(periods) AS periods, sum(throttled) AS throttled,
           sum(throttled_ns) AS throttled_ns, min(from_ns) AS from_ns, max(to_ns) AS to_ns
    FROM steps CROSS JOIN stretches ON stretch = stretch_at(jvm, to_ns)
    WHERE from_ns IS NOT NULL OR NOT is_recent
    GROUP BY stretch, (to_ns - start_ns) / window_ns)
SELECT windows.*, cpus, 1.0 * throttled / periods AS score, iif(cpu_share >= 0.2, frame, NULL) AS frame,
       iif(is_recent, 'during the recording', 'since the container started') AS since
FROM windows LEFT JOIN top_methods USING (jvm)
LEFT JOIN (SELECT jvm, round(max(1.0 * cpuQuota_ns / cpuSlicePeriod_ns), 2) AS cpus
           FROM ContainerConfiguration WHERE cpuQuota_ns > 0 GROUP BY jvm) USING (jvm)
