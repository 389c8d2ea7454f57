SELECT stored_id, filed_on, changes, merged_changes < changes AS stale
FROM store.jobs
WHERE stored_id = $1
