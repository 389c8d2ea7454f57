-- Takes the job that has waited longest; with $1, of those in which a step has ended. Should its
-- merge fail, or this daemon die, it falls due again, and the later the longer it has been failing.
UPDATE store.jobs
SET merge_due = now() + greatest(interval '1 minute', now() - changed_at),
    merge_attempts = merge_attempts + 1,
    -- Steps that end during this merge must not count its wait as theirs.
    stale_since = CASE WHEN final_changes > merged_changes THEN now() ELSE stale_since END
WHERE stored_id = (SELECT stored_id
                   FROM store.jobs
                   WHERE merge_due <= now() AND (NOT $1::boolean OR final_changes > merged_changes)
                   ORDER BY merge_due
                   LIMIT 1
                   FOR NO KEY UPDATE SKIP LOCKED)
RETURNING stored_id, changes
