-- $2 account, $3 partition, $4 final state; each null if unknown
-- $5 whether it is a batch job that has not ended, $6 whether it is any job that runs
UPDATE store.jobs
SET account = coalesce($2, account),
    partition = coalesce($3, partition),
    final_state = coalesce($4, final_state),
    -- An allocation that outlasts its steps is salloc's. A lone srun's ends right after its step.
    script_running = $5 OR ($6 AND (script_running
                                    OR (complete IS TRUE
                                        AND changed_at < now() - interval '2 seconds'))),
    rollup_due = rollup_due OR (merged_changes > 0
                                AND (coalesce($2, account), coalesce($3, partition))
                                    IS DISTINCT FROM (account, partition)),
    -- A job that has ended is merged soon.
    merge_due = CASE WHEN $4::text IS NOT NULL AND merge_attempts = 0
                          AND merge_due > now() + interval '1 second'
                     THEN now() + interval '1 second'
                     ELSE merge_due END,
    slurm_due = CASE WHEN $4::text IS NULL THEN slurm_due END
WHERE stored_id = $1
