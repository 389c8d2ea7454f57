-- Replaces the points of the stored job $1 with $2, as ingest/regressions/points.c lists them.
WITH new AS (
    SELECT *, substr(sha256(convert_to(traits::text, 'UTF8')), 1, 16) AS setup
    FROM jsonb_to_recordset($2) AS new (series text, start_us bigint, uid bigint, run integer,
                                        ranks integer, seconds double precision,
                                        elapsed_s double precision, workload text,
                                        traits jsonb, nodes text,
                                        function_keys integer[], function_s real[])
),
old AS (
    DELETE FROM store.series_points WHERE stored_id = $1 RETURNING series, start_us
),
setups AS (
    -- In order, or two merges could each wait for a setup that the other has just added.
    INSERT INTO store.setups
    SELECT setup, traits FROM new ORDER BY setup
    ON CONFLICT DO NOTHING
),
points AS (
    INSERT INTO store.series_points (stored_id, start_us, uid, seconds, elapsed_s, run, ranks, series,
                                     workload, setup, nodes, function_keys, function_s)
    SELECT $1, start_us, uid, seconds, elapsed_s, run, ranks, series,
           workload, setup, nodes, function_keys, function_s
    FROM new
)
INSERT INTO store.series_due (series, since_us)
SELECT series, min(start_us)
FROM (SELECT series, start_us FROM new UNION ALL TABLE old) AS touched
GROUP BY series
