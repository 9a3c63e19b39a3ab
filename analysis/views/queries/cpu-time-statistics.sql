-- CPU Time Sample Statistics
-- group: application
-- layout: form
SELECT sum(count * NOT failed) AS "Successful Samples",
       sum(count * failed) AS "Failed Samples",
       sum(count * biased) AS "Biased Samples",
       sum(count) AS "Total Samples",
       (SELECT coalesce(sum(lostSamples), 0) FROM CPUTimeSamplesLost) AS "Lost Samples"
FROM CPUTimeSample_sums
HAVING count(*) > 0
