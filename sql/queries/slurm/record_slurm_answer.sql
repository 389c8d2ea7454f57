-- $2 whether Slurm knew the job, $3 account, $4 partition, $5 final state; each null if unknown
-- $6 whether it is a batch job that has not ended, $7 whether it is any job that runs
UPDATE store.jobs
SET account = coalesce($3, account),
    partition = coalesce($4, partition),
    final_state = coalesce($5, final_state),
    -- An allocation that outlasts its steps is salloc's. A lone srun's ends right after its step.
    script_running = $6 OR ($7 AND (script_running
                                    OR (complete IS TRUE
                                        AND changed_at < now() - interval '2 seconds'))),
    rollup_due = rollup_due OR (merged_changes > 0
                                AND (coalesce($3, account), coalesce($4, partition))
                                    IS DISTINCT FROM (account, partition)),
    -- A job that has ended is merged soon.
    merge_due = CASE WHEN $5::text IS NOT NULL AND merge_attempts = 0
                          AND merge_due > now() + interval '1 second'
                     THEN now() + interval '1 second'
                     ELSE merge_due END,
    slurm_due = CASE WHEN $5::text IS NOT NULL THEN NULL
                     WHEN NOT $2 AND changed_at < now() - interval '1 day' THEN NULL
                     ELSE slurm_due END
WHERE stored_id = $1
