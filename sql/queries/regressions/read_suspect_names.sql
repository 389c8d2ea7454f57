-- The functions of the series $1's latest run up to $2 that has one with the key $3; and the run
-- itself, whose report names its kernels.
SELECT p.stored_id, j.filed_on, p.run, f.*
FROM (SELECT stored_id, run
      FROM store.series_points
      WHERE series = $1 AND start_us <= $2 AND $3 = ANY (function_keys)
      ORDER BY start_us DESC
      LIMIT 1) AS p
JOIN store.jobs AS j USING (stored_id)
LEFT JOIN LATERAL (SELECT function, library, function_group
                   FROM store.function_profiles
                   WHERE (stored_id, filed_on, run) = (p.stored_id, j.filed_on, p.run)
                   ORDER BY place
                   LIMIT 1000) AS f ON true
