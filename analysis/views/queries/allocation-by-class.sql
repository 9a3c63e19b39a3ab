-- Allocation by Class
-- group: application
-- with: allocations
SELECT objectClass AS "Object Type",
       total(bytes) / sum(total(bytes)) OVER () AS "Allocation Pressure_fraction"
FROM allocations
GROUP BY objectClass ORDER BY total(bytes) DESC LIMIT 25
