-- Waiting or Executing Native Methods
-- group: application
SELECT topMethod AS "Method",
       sum(count) AS "Samples"
FROM NativeMethodSample_sums
GROUP BY 1 ORDER BY 2 DESC, 1
