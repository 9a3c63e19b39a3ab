-- title: Threads wait for {peer:private}[ in {frame}]
-- evidence: {calls:count} slow socket calls took {waited_ns:duration} in {window_ns:duration}, which is
--   {score:number} threads waiting on average. The longest took {longest_ns:duration}.
-- advice: The time is spent at that peer or on the way to it. Look there, or call it less often.
-- command: jfrkit view socket-reads-by-host {input}
-- info: score >= 0.25 AND waited_ns >= 1e9 AND calls >= 3 AND (at_once > 1.05 OR is_call)
-- warning: score >= 0.5 AND waited_ns >= 1e9 AND calls >= 5 AND waited_ns / calls >= 50e6
--   AND (at_once > 1.05 OR is_call)
-- needs: SocketRead SocketWrite
-- kind: wait
-- chart: waiting

-- A server that waits for the next request is idle, not slow. Each of its clients has a port of its
-- own, so waits that overlap on one port are those of callers. A lone caller is known by its stack,
-- or by a port below those that systems hand to clients.
WITH calls AS (
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, host, address, port, 0 AS is_write
    FROM SocketRead WHERE bytesRead_bytes > 0
    UNION ALL
    SELECT jvm, startTime_ns, endTime_ns, duration_ns, stackId, host, address, port, 1 FROM SocketWrite),
stacks AS (
    SELECT jvm, stretch, window_ns, (startTime_ns - start_ns) / window_ns AS slot, address, port, stackId,
           max(host) AS host, max(is_write) AS is_write, count(*) AS calls,
           total(min(duration_ns, window_ns)) AS waited_ns, max(duration_ns) AS longest_ns,
           min(startTime_ns) AS from_ns, max(endTime_ns) AS to_ns
    FROM calls CROSS JOIN stretches ON stretch = stretch_at(jvm, startTime_ns)
    GROUP BY stretch, slot, address, port, stackId),
peers AS (
    SELECT jvm, window_ns, port, ifnull(nullif(max(host), ''), address) || ':' || port AS peer,
           sum(calls) AS calls, sum(waited_ns) AS waited_ns, max(longest_ns) AS longest_ns,
           last(stackId, waited_ns) AS stackId, last(is_write, waited_ns) AS is_write,
           min(from_ns) AS from_ns, max(to_ns) AS to_ns
    FROM stacks GROUP BY stretch, slot, address, port HAVING sum(waited_ns) >= 1e9)
SELECT *, peer AS subject, waited_ns / window_ns AS score, waited_ns / (to_ns - from_ns) AS at_once,
       app_frame(stackId) AS frame,
       is_write OR port < 32768 AND waited_ns / calls < 1e9 OR stack_text(stackId) REGEXP
           '.*(Statement\w*\.execute|Http\w*(Client|URLConnection)\w*\.|okhttp3\.|\.sendCommand).*' AS is_call
FROM peers
