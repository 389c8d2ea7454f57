-- $1 cluster, $2 a user's name or null, $3 a uid or null
WITH functions AS (
    DELETE FROM store.function_days WHERE cluster = $1 AND (user_name = $2 OR uid = $3)
),
totals AS (
    DELETE FROM store.run_days WHERE cluster = $1 AND (user_name = $2 OR uid = $3) RETURNING runs
)
SELECT count(*) AS jobs, (SELECT count(*) FROM totals WHERE runs > 0) AS totals,
       store.delete_jobs(array_agg(stored_id))
FROM store.jobs
WHERE cluster = $1 AND (user_name = $2 OR uid = $3)
