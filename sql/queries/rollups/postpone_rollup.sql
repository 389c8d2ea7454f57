-- The job $1 is tried again the later, the longer it has been failing.
UPDATE store.jobs
SET rollup_retry = now() + least(greatest(now() - changed_at, '1 minute'), '1 hour')
WHERE stored_id = $1
