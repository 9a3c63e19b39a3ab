-- Java Methods that Execute the Most
-- group: application
-- Here `samples` holds only what collapsed text and pages bring.
SELECT method AS "Method",
       sum(count) AS "Samples",
       total(count) / sum(sum(count)) OVER () AS "Percent_fraction"
FROM (
  SELECT topMethod AS method, count FROM ExecutionSample_sums
  UNION ALL SELECT topFrame, count FROM samples WHERE kind IN ('cpu', 'samples'))
GROUP BY method ORDER BY 2 DESC, 1 LIMIT 25
