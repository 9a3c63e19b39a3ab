-- Allocation by Site
-- group: application
-- with: allocations
SELECT topMethod AS "Method",
       total(bytes) / sum(total(bytes)) OVER () AS "Allocation Pressure_fraction"
FROM allocations
GROUP BY topMethod ORDER BY total(bytes) DESC LIMIT 25
