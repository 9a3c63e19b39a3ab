-- title: A GC pause lasted {longest_ns:duration}
-- evidence: It was in a {name} collection, caused by {cause}. {long_pauses:count} of {pauses:count}
--   collections paused for 500 ms or more.
-- advice: A pause grows with the number of live objects that it moves. Keep fewer, or use a
--   concurrent collector such as -XX:+UseZGC.
-- command: jfrkit view gc-pause-phases {input}
-- warning: longest_ns >= 500e6
-- critical: longest_ns >= 3e9
-- needs: GarbageCollection
-- chart: pauses

SELECT jvm, name, cause, from_ns, to_ns, max(longest_ns) AS longest_ns, count(*) AS pauses,
       sum(longest_ns >= 500e6) AS long_pauses, 1.0 * longest_ns / window_ns AS score
FROM collections WHERE NOT is_requested GROUP BY jvm
