-- title: The machine's CPUs are {machine:percent} busy, mostly with {culprit}
-- evidence: For {busy_ns:duration}, this JVM used {own:percent} of them and other processes
--   {others:percent}.[ It ran {threads:count} busy threads on {processors:count} processors.]
-- advice: {remedy}
-- command: jfrkit view cpu-load {input}
-- info: machine >= 0.90
-- warning: machine >= 0.90 AND (others >= 0.60 AND own >= 0.15 OR own >= 0.5 AND threads > 2 * processors)
-- missing: it takes three readings of jdk.CPULoad, which come once a second
-- explains: vm.time-to-safepoint cpu.hot-method
-- kind: cpu
-- chart: cpu

-- A JVM that fills the machine may be meant to. It is slowed when threads queue for a CPU.
WITH load AS (
    SELECT jvm, avg(machineTotal_fraction) AS machine, avg(jvmUser_fraction + jvmSystem_fraction) AS own,
           min(startTime_ns) AS from_ns, max(startTime_ns) AS to_ns
    FROM CPULoad CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
    WHERE machineTotal_fraction > 0 -- The first is often 0.
    GROUP BY stretch, (startTime_ns - start_ns) / window_ns HAVING count(*) >= 3),
-- The number of equally busy threads that would share the samples as evenly.
busy AS (
    SELECT jvm, round(total(samples) * total(samples) / total(samples * samples)) AS threads
    FROM sampled_threads GROUP BY jvm)
SELECT load.*, iif(own >= 0.5, threads, NULL) AS threads, processors, to_ns - from_ns AS busy_ns, max(0, machine - own) AS others,
       machine / 2 AS score, iif(own >= machine / 2 AND cpu_share >= 0.2, frame, NULL) AS frame,
       iif(own >= machine / 2, 'this JVM', 'other processes') AS culprit,
       iif(own >= machine / 2, 'More load will queue. Make the hottest code cheaper, or add processors.',
           'Move the other processes or this JVM elsewhere; until then, times measured here are too long.') AS remedy
FROM load LEFT JOIN busy USING (jvm) LEFT JOIN top_methods USING (jvm)
LEFT JOIN (SELECT jvm, max(hwThreads) AS processors FROM CPUInformation GROUP BY jvm) USING (jvm)
