-- Takes the series of the $1 oldest notes. One with fewer than $2 runs and no change needs no look.
WITH notes AS (
    DELETE FROM store.series_due
    WHERE series = ANY (ARRAY(SELECT series FROM store.series_due ORDER BY turn LIMIT $1))
    RETURNING series, since_us
)
SELECT series, min(since_us) AS since_us,
       EXISTS (SELECT FROM store.series_points WHERE series = notes.series OFFSET $2::integer - 1)
       OR EXISTS (SELECT FROM store.changes WHERE series = notes.series) AS worth_a_look
FROM notes
GROUP BY series
