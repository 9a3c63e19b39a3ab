-- title: Threads are deadlocked
-- evidence: The JVM found {deadlocks:count} in a thread dump. The first involves {threads:count}
--   threads, among them "{thread:private}".
-- advice: Take the locks in the same order everywhere. Only a restart frees these threads.
-- command: jfrkit print --events ThreadDump {input}
-- critical: deadlocks > 0
-- missing: it takes jdk.ThreadDump, which the profile settings write every 60 s; set
--   jdk.ThreadDump#period=everyChunk
-- explains: lock.contention
-- chart: threads

-- A dump ends in a report for each deadlock: its threads, and then their stacks.
WITH reports AS MATERIALIZED (
    SELECT jvm, min(startTime_ns), substr(result, instr(result, 'Found one Java-level deadlock')) AS report
    FROM ThreadDump WHERE instr(result, 'Found one Java-level deadlock') GROUP BY jvm),
lines AS MATERIALIZED (
    SELECT jvm, key AS number, value AS line
    FROM reports, json_each('[' || replace(json_quote(replace(replace(report, '\', '/'), char(13), '')), '\n', '","') || ']')),
found AS (
    SELECT jvm, sum(line GLOB 'Found one Java-level deadlock*') AS deadlocks,
           min(number) FILTER (WHERE line GLOB 'Java stack information*') AS stacks_at
    FROM lines GROUP BY jvm)
SELECT jvm, deadlocks, 100 AS score,
       (SELECT count(*) FROM lines WHERE jvm = found.jvm AND number < stacks_at AND line GLOB '"*":') AS threads,
       (SELECT substr(line, 2, length(line) - 3) FROM lines WHERE jvm = found.jvm AND line GLOB '"*":'
        ORDER BY number) AS thread,
       (SELECT substr(line, 5, instr(line, '(') - 5) FROM lines
        WHERE jvm = found.jvm AND line REGEXP '^\tat (?!java\.|jdk\.|sun\.).*\(.*' ORDER BY number) AS frame
FROM (SELECT DISTINCT jvm FROM ThreadDump) LEFT JOIN found USING (jvm)
