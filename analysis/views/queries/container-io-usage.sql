-- Container I/O Usage
-- group: environment
-- layout: form
-- needs: a JVM that runs in a container
SELECT jvm,
       serviceRequests AS "Block IO Request Count",
       dataTransferred_bytes AS "Block IO Transfer_bytes"
FROM ContainerIOUsage
GROUP BY jvm HAVING startTime_ns = max(startTime_ns)
