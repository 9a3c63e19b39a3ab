-- title: The code cache {state}
-- evidence: [Times that it filled up: {fills:count}. ][{free_bytes:bytes} of {size_bytes:bytes} were free at the
--   lowest reading. ]While it is full, new hot code stays interpreted.
-- advice: Raise -XX:ReservedCodeCacheSize.
-- command: jfrkit view CodeCacheStatistics {input}
-- warning: fills > 0 OR free_bytes < 0.05 * size_bytes
-- missing: the event was not recorded; set jdk.CodeCacheStatistics#enabled=true

-- A reading has an event for each segment, and a full segment spills into the next.
WITH readings AS (
    SELECT jvm, max(fills) AS fills, sum(free_bytes) AS free_bytes, sum(size_bytes) AS size_bytes
    FROM (SELECT jvm, max(fullCount) AS fills, min(unallocatedCapacity_bytes) AS free_bytes,
                 max(reservedTopAddress - startAddress) AS size_bytes
          FROM CodeCacheStatistics GROUP BY jvm, codeBlobType)
    GROUP BY jvm
    UNION ALL
    SELECT jvm, count(*), NULL, NULL FROM CodeCacheFull GROUP BY jvm)
SELECT jvm, nullif(max(fills), 0) AS fills, max(free_bytes) AS free_bytes, max(size_bytes) AS size_bytes,
       iif(max(fills), 'ran full', 'is nearly full') AS state, 0.5 AS score
FROM readings GROUP BY jvm
