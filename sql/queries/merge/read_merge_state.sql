SELECT stored_id, filed_on, changes, merged_changes < changes AS stale,
       merged_changes > 0 AS merged_before
FROM store.jobs
WHERE stored_id = $1
