-- $1 cluster, $2 a user's name or null, $3 a uid or null
-- A node that could not look the user up has sent no name, so such rows are found by the name's uids.
WITH uids AS (
    SELECT uid FROM store.jobs WHERE cluster = $1 AND user_name = $2
    UNION
    SELECT uid FROM store.run_days WHERE cluster = $1 AND user_name = $2
),
functions AS (
    DELETE FROM store.function_days
    WHERE cluster = $1 AND (user_name = $2 OR uid = $3 OR (user_name = '' AND uid IN (TABLE uids)))
),
totals AS (
    DELETE FROM store.run_days
    WHERE cluster = $1 AND (user_name = $2 OR uid = $3 OR (user_name = '' AND uid IN (TABLE uids)))
    RETURNING runs
)
SELECT count(*) AS jobs, (SELECT count(*) FROM totals WHERE runs > 0) AS totals,
       store.delete_jobs(array_agg(stored_id))
FROM store.jobs
WHERE cluster = $1 AND (user_name = $2 OR uid = $3 OR (user_name = '' AND uid IN (TABLE uids)))
