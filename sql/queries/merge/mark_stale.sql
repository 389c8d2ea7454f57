UPDATE store.jobs
SET changes = changes + 1, final_changes = changes + 1, merge_due = now() + interval '30 seconds'
WHERE stored_id = $1
