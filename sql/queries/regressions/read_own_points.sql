-- The latest $8 runs of the user $6 in the series $5 that began before $7, oldest first. $1 to $4 are
-- the asker's scope, as in find_jobs.sql.
SELECT *
FROM (SELECT start_us, seconds, function_keys, function_s, store.traits_of(p) AS traits
      FROM store.series_points AS p
      WHERE (series, uid) = ($5, $6) AND start_us < $7
        AND (SELECT store.may_read_job($1, $2, $3, $4, j.cluster, j.uid, j.account, j.stored_id)
             FROM store.jobs AS j
             WHERE j.stored_id = p.stored_id)
      ORDER BY start_us DESC
      LIMIT $8) AS latest
ORDER BY start_us
