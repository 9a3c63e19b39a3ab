-- title: Risky JVM options: {options}
-- evidence: {effects}.
-- advice: Remove them, unless this run is meant for debugging.
-- command: jfrkit view jvm-flags {input}
-- info: options IS NOT NULL
-- warning: is_harmful
-- missing: the JVM's options are not in the file; they are in jdk.JVMInformation, unless redacted

-- Only the names below are printed, since an option's value may be a secret.
WITH risks(pattern, name, is_harmful, effect) AS (VALUES
    ('-Xint', '-Xint', 1, 'turns the JIT off'),
    ('-XX:-UseCompiler', '-XX:-UseCompiler', 1, 'turns the JIT off'),
    ('-Xcomp', '-Xcomp', 1, 'compiles all code before it has a profile'),
    ('-XX:TieredStopAtLevel=[0-3]', '-XX:TieredStopAtLevel', 0, 'turns the optimizing compiler off'),
    ('-XX:-Inline', '-XX:-Inline', 1, 'turns inlining off'),
    ('-XX:-UseTLAB', '-XX:-UseTLAB', 1, 'makes all threads allocate from one place'),
    ('-XX:+UseEpsilonGC', '-XX:+UseEpsilonGC', 1, 'never frees memory'),
    ('-XX:+Verify*GC', '-XX:+VerifyBeforeGC or the like', 1, 'checks the whole heap at each collection'),
    ('-Xnoclassgc', '-Xnoclassgc', 0, 'never unloads classes'),
    ('-Xcheck:jni', '-Xcheck:jni', 0, 'slows every JNI call'),
    ('-Xverify:none', '-Xverify:none', 1, 'lets bad bytecode crash the JVM'),
    ('-XX:-BytecodeVerificationRemote', '-XX:-BytecodeVerificationRemote', 1, 'lets bad bytecode crash the JVM'),
    ('-agentlib:jdwp*', '-agentlib:jdwp', 1, 'lets whoever reaches the debugger''s port run code'),
    ('-Xrunjdwp*', '-Xrunjdwp', 1, 'lets whoever reaches the debugger''s port run code'),
    ('-Dcom.sun.management.jmxremote.authenticate=false', 'jmxremote.authenticate=false', 1,
     'lets whoever reaches the JMX port control the JVM'))
SELECT jvm, group_concat(name, ', ') AS options, group_concat(name || ' ' || effect, '; ') AS effects,
       max(is_harmful) AS is_harmful, 0.2 AS score
FROM (SELECT DISTINCT jvm, name, effect, is_harmful
      FROM (SELECT jvm FROM arguments) LEFT JOIN (
          SELECT jvm, name, effect, is_harmful FROM arguments JOIN risks ON word GLOB pattern
          WHERE place = 'JVM option') USING (jvm))
GROUP BY jvm
