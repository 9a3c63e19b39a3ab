-- Allocation by Thread
-- group: application
-- with: allocations
SELECT jvm,
       eventThread AS "Thread",
       total(bytes) / sum(total(bytes)) OVER () AS "Allocation Pressure_fraction"
FROM allocations
GROUP BY jvm, id, eventThread ORDER BY total(bytes) DESC LIMIT 25
