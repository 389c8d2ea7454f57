-- Replaces the points of the stored jobs $1, which has commas, with $2 from ingest/regressions/points.c.
WITH new AS (
    SELECT *, substr(sha256(convert_to(traits::text, 'UTF8')), 1, 16) AS setup
    FROM jsonb_to_recordset($2) AS new (stored_id bigint, series text, start_us bigint, uid bigint,
                                        run integer, ranks integer, seconds double precision,
                                        elapsed_s double precision, workload text,
                                        traits jsonb, nodes text,
                                        function_keys integer[], function_s real[])
),
old AS (
    DELETE FROM store.series_points WHERE stored_id = ANY (string_to_array($1, ',')::bigint[])
    RETURNING series, start_us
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
    SELECT stored_id, start_us, uid, seconds, elapsed_s, run, ranks, series,
           workload, setup, nodes, function_keys, function_s
    FROM new
)
INSERT INTO store.series_due (series, since_us)
SELECT series, min(start_us)
FROM (SELECT series, start_us FROM new UNION ALL TABLE old) AS touched
GROUP BY series
