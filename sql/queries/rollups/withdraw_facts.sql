-- Takes the jobs $1 out of the rollups, and gives their keys.
SELECT stored_id, filed_on
FROM store.withdraw_facts($1::bigint[])
CROSS JOIN store.jobs
WHERE stored_id = ANY ($1)
ORDER BY stored_id
