-- What the run of the series $1 that began at $2 was given.
SELECT p.workload, r.command, j.job_id
FROM (SELECT stored_id, run, workload
      FROM store.series_points
      WHERE series = $1 AND start_us = $2
      LIMIT 1) AS p
JOIN store.jobs AS j USING (stored_id)
CROSS JOIN LATERAL (SELECT command
                    FROM store.runs
                    WHERE (stored_id, filed_on, run) = (p.stored_id, j.filed_on, p.run)
                    OFFSET 0) AS r
