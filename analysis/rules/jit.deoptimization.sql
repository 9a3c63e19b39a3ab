-- title: {frame} is deoptimized again and again
-- evidence: {traps:count} times in {recorded_ns:duration} at line {line}, for the reason {reason}.
--   Each time, the thread falls back to the interpreter.
-- advice: Change that line so that the case is handled in plain code, with no implicit exception. If
--   it is an ordinary branch, the JIT has given up on the method: split it.
-- command: jfrkit view deoptimizations-by-site {input}
-- info: traps >= 100 AND per_second >= 1
-- warning: traps >= 200 AND per_second >= 20
-- needs: Deoptimization
-- missing: it takes jdk.Deoptimization, of JDK 14 or later
-- explains: exception.storm cpu.hot-method
-- kind: cpu

-- Warming up deoptimizes many places a few times each, which is normal.
SELECT jvm, recorded_ns, method AS frame, method AS subject, lineNumber AS line, reason,
       sum(count) AS traps, sum(count) * 1e9 / recorded_ns AS per_second,
       min(1, sum(count) * 20e3 / recorded_ns) AS score
FROM Deoptimization_sums JOIN spans USING (jvm) GROUP BY jvm, method, lineNumber, reason
