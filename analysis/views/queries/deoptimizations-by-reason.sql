-- Deoptimization by Reason
-- group: jvm
SELECT reason AS "Reason",
       count(*) AS "Count"
FROM Deoptimization
GROUP BY reason ORDER BY 2 DESC
