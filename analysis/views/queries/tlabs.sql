-- Thread Local Allocation Buffers
-- group: jvm
-- layout: form
WITH inside AS (
  SELECT coalesce(sum(count), 0) AS "Inside TLAB Count",
         min(tlabSize_bytes) AS "Inside TLAB Minimum Size_bytes",
         total(tlabSize_bytes * count) / sum(count) AS "Inside TLAB Average Size_bytes",
         max(tlabSize_bytes) AS "Inside TLAB Maximum Size_bytes",
         sum(tlabSize_bytes * count) AS "Inside TLAB Total Allocation_bytes"
  FROM ObjectAllocationInNewTLAB_sums),
outside AS (
  SELECT coalesce(sum(count), 0) AS "Outside TLAB Count",
         min(allocationSize_bytes) AS "Outside TLAB Minimum Size_bytes",
         total(allocationSize_bytes * count) / sum(count) AS "Outside TLAB Average Size_bytes",
         max(allocationSize_bytes) AS "Outside TLAB Maximum Size_bytes",
         sum(allocationSize_bytes * count) AS "Outside TLAB Total Allocation_bytes"
  FROM ObjectAllocationOutsideTLAB_sums)
-- A star would have every column of the events decoded, and then no two of them are alike.
SELECT "Inside TLAB Count",
       "Inside TLAB Minimum Size_bytes",
       "Inside TLAB Average Size_bytes",
       "Inside TLAB Maximum Size_bytes",
       "Inside TLAB Total Allocation_bytes",
       "Outside TLAB Count",
       "Outside TLAB Minimum Size_bytes",
       "Outside TLAB Average Size_bytes",
       "Outside TLAB Maximum Size_bytes",
       "Outside TLAB Total Allocation_bytes"
FROM inside, outside WHERE "Inside TLAB Count" OR "Outside TLAB Count"
