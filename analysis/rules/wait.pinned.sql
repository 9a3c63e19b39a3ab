-- title: Virtual threads block their carriers[ in {frame}]
-- evidence: They were pinned {pins:count} times, for {pinned_ns:duration} in {window_ns:duration}, which
--   is {score:number} carriers on average. The longest took {longest_ns:duration}.
-- advice: Do not block inside synchronized or a native call. Use a ReentrantLock, or JDK 24 or later,
--   where synchronized does not pin.
-- command: jfrkit view pinned-threads {input}
-- info: 1
-- warning: score >= 0.1 AND pinned_ns >= 300e6
-- needs: VirtualThreadPinned
-- missing: it takes jdk.VirtualThreadPinned, of JDK 21 or later
-- kind: wait
-- chart: waiting

SELECT *, pinned_ns / window_ns AS score, app_frame(stackId) AS frame
FROM (SELECT jvm, window_ns, sum(pins) AS pins, sum(pinned_ns) AS pinned_ns, max(longest_ns) AS longest_ns,
             last(stackId, pinned_ns) AS stackId, min(from_ns) AS from_ns, max(to_ns) AS to_ns
      FROM (SELECT jvm, stretch, window_ns, (startTime_ns - start_ns) / window_ns AS slot, stackId,
                   count(*) AS pins, total(min(duration_ns, window_ns)) AS pinned_ns,
                   max(duration_ns) AS longest_ns, min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
            FROM VirtualThreadPinned CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
            GROUP BY stretch, slot, stackId)
      GROUP BY stretch, slot)
