-- Takes up to $2 jobs of the cluster $1 that Slurm should be asked about, and sets their next turn.
-- The longest wait is under MinJobAge's default of five minutes, after which squeue forgets a job.
UPDATE store.jobs
SET slurm_due = now() + slurm_wait,
    slurm_wait = least(2 * slurm_wait, interval '4 minutes'),
    -- A Slurm that has never answered might never tell of the job's end either.
    script_running = script_running AND (partition IS NOT NULL OR slurm_wait < interval '8 seconds')
-- As a join, the choice could be planned to run again for every job.
WHERE stored_id = ANY (ARRAY(SELECT stored_id
                             FROM store.jobs
                             WHERE slurm_due <= now() AND cluster = $1
                             ORDER BY slurm_due
                             LIMIT $2
                             FOR NO KEY UPDATE SKIP LOCKED))
RETURNING stored_id, job_id, uid, restart_count,
          extract(epoch FROM started_at)::bigint AS start_s
