-- title: Direct buffers take {score:percent} of their limit
-- evidence: {buffers:count} buffers held {used_bytes:bytes} of at most {max_bytes:bytes}.
-- advice: Reuse or release direct buffers, which are only freed by a collection, or raise
--   -XX:MaxDirectMemorySize.
-- command: jfrkit view DirectBufferStatistics {input}
-- warning: score >= 0.90
-- missing: it takes jdk.DirectBufferStatistics, which JDK 15 and later write every 5 s
-- explains: gc.explicit

SELECT jvm, count AS buffers, max(totalCapacity_bytes) AS used_bytes, maxCapacity_bytes AS max_bytes,
       1.0 * totalCapacity_bytes / maxCapacity_bytes AS score
FROM DirectBufferStatistics GROUP BY jvm
