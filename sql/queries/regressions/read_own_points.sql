-- The latest $8 runs of the user $6 in the series $5 that began before $7, oldest first. $1 to $4 are
-- the asker's scope, as in find_jobs.sql. The runs of a regression that was open at $7 would make its
-- time look usual, so they are passed over if $9 runs are left.
WITH own AS NOT MATERIALIZED (
    SELECT p AS point, start_us
    FROM store.series_points AS p
    WHERE (series, uid) = ($5, $6) AND start_us < $7
      AND (SELECT store.may_read_job($1, $2, $3, $4, j.cluster, j.uid, j.account, j.stored_id)
           FROM store.jobs AS j
           WHERE j.stored_id = p.stored_id)
),
latest AS (SELECT * FROM own ORDER BY start_us DESC LIMIT $8),
unaffected AS (
    SELECT *
    FROM own
    WHERE start_us < (SELECT min(since_us)
                      FROM store.changes
                      WHERE series = $5 AND listed AND direction > 0 AND acknowledged_at IS NULL
                        AND since_us < $7 AND (gone_us IS NULL OR gone_us > $7))
    ORDER BY start_us DESC
    LIMIT $8
),
choice AS (
    SELECT count(*) >= $9 AND max(start_us) < (SELECT max(start_us) FROM latest) AS passes_over
    FROM unaffected
)
SELECT start_us, (point).seconds, (point).function_keys, (point).function_s,
       store.traits_of(point) AS traits, passes_over
FROM (SELECT * FROM unaffected, choice WHERE passes_over
      UNION ALL
      SELECT * FROM latest, choice WHERE NOT passes_over) AS chosen
ORDER BY start_us
