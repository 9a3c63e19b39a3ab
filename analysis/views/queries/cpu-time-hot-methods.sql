-- Java Methods that Execute the Most from CPU Time Sampler
-- group: application
SELECT method AS "Method",
       sum(count) AS "Samples",
       total(count) / sum(sum(count)) OVER () AS "Percent_fraction"
FROM (
  SELECT topMethod AS method, count FROM CPUTimeSample_sums
  UNION ALL SELECT topFrame, count FROM samples WHERE kind IN ('cpu-time'))
GROUP BY method ORDER BY 2 DESC, 1 LIMIT 25
