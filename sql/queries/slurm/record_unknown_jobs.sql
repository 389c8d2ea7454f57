-- Slurm has told nothing of the stored jobs $1, with commas. That changes few of them. Those are locked
-- in order, as a batch of merges locks its own.
UPDATE store.jobs
SET script_running = false,
    slurm_due = CASE WHEN changed_at >= now() - interval '1 day' THEN slurm_due END
WHERE stored_id = ANY (ARRAY(SELECT stored_id
                             FROM store.jobs
                             WHERE stored_id = ANY (string_to_array($1, ',')::bigint[])
                               AND (script_running OR changed_at < now() - interval '1 day')
                             ORDER BY stored_id
                             FOR NO KEY UPDATE))
