-- title: {frame} takes {cpu_share:percent} of the samples
-- evidence: It is the top frame in {own_samples:count} of {samples:count} samples[, mostly called from
--   {other_caller}].
-- advice: Make this method cheaper, or call it less often.
-- command: jfr2flame[ --{option}] {input} cpu.html
-- info: cpu_share >= 0.20
-- missing: it takes 50 CPU samples; if the JVM was not idle, record for longer, with
--   jdk.ExecutionSample#period=10ms
-- kind: cpu
-- chart: cpu

SELECT *, round(cpu_share * samples) AS own_samples, nullif(caller, frame) AS other_caller,
       nullif(kind, 'samples') AS option, cpu_share AS score
FROM top_methods WHERE samples >= 50 AND frame IS NOT NULL
