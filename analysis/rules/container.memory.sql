-- title: The JVM can outgrow its container's memory
-- evidence: The limit is {limit_bytes:bytes}.[ The heap alone may take {max_bytes:bytes}.][ The process
--   reached {resident_bytes:bytes}.]
-- advice: At the limit the kernel kills the JVM, with no OutOfMemoryError. Leave room beside the
--   heap, as with -XX:MaxRAMPercentage=75, or raise the limit.
-- command: jfrkit view container-configuration {input}
-- warning: max_bytes >= 0.95 * limit_bytes OR resident_bytes >= 0.95 * limit_bytes
-- missing: it takes a container, and jdk.ContainerConfiguration of JDK 17 or later

SELECT *, 0.5 AS score
FROM (SELECT jvm, min(iif(memoryLimit_bytes > 0, memoryLimit_bytes, NULL)) AS limit_bytes
      FROM ContainerConfiguration GROUP BY jvm)
LEFT JOIN heap_limits USING (jvm)
LEFT JOIN (SELECT jvm, max(size_bytes) AS resident_bytes FROM ResidentSetSize GROUP BY jvm) USING (jvm)
