-- Tables that several rules read. The stacks of `samples` have two frames here: the top one, and the
-- first of the application.

-- A JVM's span has the gaps between its recordings in it; recorded_ns has not.
CREATE TEMP TABLE spans AS
SELECT jvm, startTime_ns AS start_ns, endTime_ns AS end_ns, duration_ns AS span_ns, recorded_ns
FROM jvms LEFT JOIN (SELECT jvm, sum(span_ns) AS recorded_ns FROM recorded GROUP BY jvm) USING (jvm)
WHERE duration_ns > 0;

-- Rates are judged in windows of about 30 s, so that a bad minute shows in a long recording. Each
-- stretch without a gap is cut into equal ones. An event finds its stretch by stretch_at(), in a
-- CROSS JOIN, which has SQLite read the events once and not for each stretch.
CREATE TEMP TABLE stretches(stretch INTEGER PRIMARY KEY, start_ns, window_ns);
INSERT INTO stretches
SELECT stretch, start_ns, span_ns / max(1, CAST(round(span_ns / 30e9) AS INTEGER)) + 1 FROM recorded;

CREATE TEMP TABLE enabled AS
SELECT jvm, replace(type, 'jdk.', '') AS type FROM settings WHERE name = 'enabled' AND value = 'true';

CREATE TEMP TABLE collections AS
SELECT jvm, gcId, name, cause, startTime_ns AS from_ns, endTime_ns AS to_ns,
       sumOfPauses_ns AS paused_ns, longestPause_ns AS longest_ns,
       stretch, (startTime_ns - start_ns) / window_ns AS slot, window_ns,
       name IN ('G1Full', 'SerialOld', 'ParallelOld', 'PSMarkSweep')
           OR name = 'Shenandoah' AND cause = 'Allocation Failure' AS is_full,
       name IN ('G1New', 'DefNew', 'ParNew', 'ParallelScavenge', 'ZGC Minor') AS is_young,
       ifnull(cause IN ('System.gc()', 'Diagnostic Command', 'Heap Inspection Initiated GC',
                        'Heap Dump Initiated GC', 'JvmtiEnv ForceGarbageCollection'), 0) AS is_requested
FROM GarbageCollection CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns);

CREATE TEMP TABLE heap_limits AS
SELECT jvm, max(maxSize_bytes) AS max_bytes FROM GCHeapConfiguration GROUP BY jvm;

CREATE TEMP TABLE heap_after_gc AS
SELECT jvm, startTime_ns AS time_ns, heapUsed_bytes AS used_bytes, is_full, is_young,
       ifnull(max_bytes, heapSpace_reservedSize_bytes) AS max_bytes
FROM GCHeapSummary JOIN collections USING (jvm, gcId) LEFT JOIN heap_limits USING (jvm)
WHERE "when" = 'After GC';

CREATE TEMP TABLE allocation_sites AS
SELECT jvm, frame_at(stackId, -1) AS frame, class, total(total) AS bytes, sum(count) AS samples
FROM samples WHERE kind = 'alloc' AND unit = 'bytes' GROUP BY 1, 2, 3;

-- The method that allocates most in each JVM.
CREATE TEMP TABLE top_allocators AS
SELECT jvm, frame, class, max(bytes) / sum(bytes) AS allocated_share, sum(bytes) AS allocated_bytes,
       sum(samples) AS samples
FROM (SELECT jvm, frame, last(class, bytes) AS class, sum(bytes) AS bytes, sum(samples) AS samples
      FROM allocation_sites GROUP BY 1, 2)
GROUP BY jvm;

-- The method with the most CPU samples in each JVM. Collapsed text is of the kind `samples`.
CREATE TEMP TABLE top_methods AS
WITH methods AS (
    SELECT jvm, kind, topFrame AS frame, last(stackId, count) AS stackId, sum(count) AS samples
    FROM samples WHERE kind IN ('cpu', 'cpu-time', 'samples') GROUP BY 1, 2, 3),
kinds AS (
    SELECT jvm, kind, frame, stackId, 1.0 * max(samples) / sum(samples) AS cpu_share,
           sum(samples) AS samples
    FROM methods GROUP BY 1, 2)
SELECT jvm, kind, frame, app_frame(stackId) AS caller, cpu_share, max(samples) AS samples
FROM kinds GROUP BY jvm;

-- The method that starts the most threads in each JVM.
CREATE TEMP TABLE thread_starters AS
SELECT jvm, last(frame, starts) AS frame
FROM (SELECT jvm, app_frame(stackId) AS frame, sum(count) AS starts FROM ThreadStart_sums GROUP BY 1, 2)
GROUP BY jvm;

-- Events that come by the million are summed here, where no other statement's columns split them.
CREATE TEMP TABLE throws AS
SELECT jvm, stackId, thrownClass AS class, sum(count) AS throws
FROM JavaExceptionThrow_sums GROUP BY 1, 2, 3;

CREATE TEMP TABLE sampled_threads AS
SELECT jvm, sampledThread_javaThreadId AS thread, sampledThread AS name, total(count) AS samples,
       total(count * "stackTrace.truncated") AS truncated
FROM ExecutionSample_sums GROUP BY 1, 2;

-- A JSON array is the shortest way to split text into words.
CREATE TEMP TABLE arguments AS
SELECT jvm, place, key AS position, value AS word
FROM (SELECT jvm, 'JVM option' AS place, jvmArguments AS line FROM JVMInformation
      UNION SELECT jvm, 'argument', javaArguments FROM JVMInformation),
     json_each('[' || replace(json_quote(line), ' ', '","') || ']')
WHERE line != '';

CREATE TEMP TABLE secrets AS
WITH named(jvm, place, name, value) AS (
    SELECT jvm, 'environment variable', key, value FROM InitialEnvironmentVariable
    UNION SELECT jvm, 'system property', key, value FROM InitialSystemProperty
          WHERE key != 'sun.java.command'
    UNION SELECT jvm, iif(word GLOB '-D*', 'system property', place),
                 substr(word, iif(word GLOB '-D*', 3, 1), instr(word, '=') - iif(word GLOB '-D*', 3, 1)),
                 substr(word, instr(word, '=') + 1)
          FROM arguments WHERE word GLOB '-*=*'
    UNION SELECT jvm, place, iif(before GLOB '-*' AND before NOT GLOB '*=*', before, ''), word
          FROM (SELECT *, lag(word) OVER (PARTITION BY jvm, place ORDER BY position) AS before
                FROM arguments)
          WHERE word NOT GLOB '-*')
SELECT jvm, place, name, value AS secret FROM named
WHERE name REGEXP '(?i).*(pass(word|wd|phrase)|[-_.]pass|[a-z][-_.]pwd|secret|token|credentials?|(api|access|private|secret|signing|encryption|licen[cs]e|master)[-_.]?key)$'
      -- Not a switch, a path, a placeholder, or what the JDK has already blanked.
      AND value NOT REGEXP '(?i)^(|true|false|yes|no|on|off|none|null|\d|\*+|\[?redacted\]?|\$\{.*\}|(\.{0,2}/|file:|[a-z]:\\).*[/\\.].*)$'
   OR value REGEXP '(?is).*(://[^/:@\s]*:[^/@\s]+@|(password|passwd|secret|token|api_?key)=(?!true\b|false\b|\$\{|\[REDACTED)[^\s&;,]|-----BEGIN [A-Z ]*PRIVATE KEY).*';
