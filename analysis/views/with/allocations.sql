-- The first sample of a thread that is older than the recording weighs all that the thread ever
-- allocated, so it counts as nothing. A JVM without such samples is judged by its TLAB events.
WITH sampled AS (
  SELECT jvm, eventThread, eventThread_javaThreadId AS id, objectClass, topMethod, weight_bytes,
         "eventThread.virtual" AS isVirtual,
         row_number() OVER (PARTITION BY jvm, eventThread_javaThreadId ORDER BY startTime_ns) AS place
  FROM ObjectAllocationSample),
allocations AS (
  SELECT jvm, eventThread, id, objectClass, topMethod,
         iif(place > 1 OR isVirtual OR (jvm, id) IN
               (SELECT jvm, thread_javaThreadId FROM ThreadStart WHERE parentThread IS NOT NULL),
             weight_bytes, 0) AS bytes
  FROM sampled
  UNION ALL
  SELECT jvm, eventThread, eventThread_javaThreadId, objectClass, topMethod, sum_tlabSize_bytes
  FROM ObjectAllocationInNewTLAB_sums WHERE jvm NOT IN (SELECT jvm FROM ObjectAllocationSample)
  UNION ALL
  SELECT jvm, eventThread, eventThread_javaThreadId, objectClass, topMethod, sum_allocationSize_bytes
  FROM ObjectAllocationOutsideTLAB_sums WHERE jvm NOT IN (SELECT jvm FROM ObjectAllocationSample))
