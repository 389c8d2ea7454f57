-- Takes the job that has waited longest. Should its merge fail, or this daemon die, it falls due
-- again, and the later the longer it has been failing.
UPDATE store.jobs
SET merge_due = now() + greatest(interval '1 minute', now() - changed_at),
    merge_attempts = merge_attempts + 1
WHERE stored_id = (SELECT stored_id
                   FROM store.jobs
                   WHERE merge_due <= now()
                   ORDER BY merge_due
                   LIMIT 1
                   FOR NO KEY UPDATE SKIP LOCKED)
RETURNING stored_id
