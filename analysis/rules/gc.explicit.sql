-- title: Explicit collections stop the application for {share:percent} of the time
-- evidence: {pauses:count} in {window_ns:duration} paused it for {paused_ns:duration}, the longest
--   for {longest_ns:duration}. The cause is {cause}.
-- advice: {remedy}
-- command: jfrkit view gc {input}
-- info: 1
-- warning: pauses >= 3 AND share >= 0.01 OR full_pauses >= 5 OR longest_ns >= 500e6
-- critical: share >= 0.30 AND paused_ns >= 1e9
-- needs: GarbageCollection
-- chart: pauses

SELECT *, share AS score,
       iif(cause = 'System.gc()',
           'Remove the call. If it cannot go, -XX:+ExplicitGCInvokesConcurrent makes it pause less.',
           'Stop the tool that asks: jcmd, jmap, an agent, or a recording with jdk.ObjectCount on.') AS remedy
FROM (SELECT jvm, window_ns, count(*) AS pauses, sum(is_full) AS full_pauses,
             sum(paused_ns) AS paused_ns, max(longest_ns) AS longest_ns,
             last(cause, longest_ns) AS cause, min(1, total(paused_ns) / window_ns) AS share,
             min(from_ns) AS from_ns, max(to_ns) AS to_ns
      FROM collections WHERE is_requested GROUP BY stretch, slot)
LEFT JOIN (SELECT jvm, last(frame, calls) AS frame
           FROM (SELECT jvm, ifnull(app_frame(stackId), frame_at(stackId, 2)) AS frame,
                        count(*) AS calls
                 FROM SystemGC GROUP BY 1, 2)
           GROUP BY jvm) USING (jvm)
