-- Returns a row unless this snapshot, or a later one, is there already.
WITH stored AS (
    INSERT INTO store.uploads AS old (stored_id, filed_on, started_at, ended_at,
                                      step_id, node, step_nodes, final, sequence, body)
    VALUES ($1, $2,
            timestamptz 'epoch' + $3::bigint * interval '1 microsecond',
            timestamptz 'epoch' + $4::bigint * interval '1 microsecond',
            $5, $6, $7, $8, $9, $10)
    ON CONFLICT (stored_id, filed_on, step_id, node) DO UPDATE
    SET (ended_at, final, sequence, body, received_at)
        = (excluded.ended_at, excluded.final, excluded.sequence, excluded.body, now())
    WHERE (excluded.sequence, excluded.final) > (old.sequence, old.final)
    RETURNING stored_id, started_at, ended_at, final
)
UPDATE store.jobs AS j
SET started_at = least(j.started_at, stored.started_at),
    ended_at = greatest(j.ended_at, stored.ended_at),
    changes = j.changes + 1,
    changed_at = now(),
    stale_since = CASE WHEN j.merged_changes = j.changes THEN now() ELSE j.stale_since END,
    -- The merge waits for a lull, so that one takes in all nodes' uploads; but not for ever.
    merge_due = CASE WHEN NOT stored.final THEN least(j.merge_due, now() + interval '30 seconds')
                     WHEN j.merged_changes = j.changes THEN now() + interval '0.5 seconds'
                     ELSE least(now() + interval '0.5 seconds',
                                j.stale_since + interval '30 seconds') END,
    -- When a step has ended, the job may have too.
    slurm_due = CASE WHEN stored.final AND j.final_state IS NULL
                     THEN least(j.slurm_due, now() + interval '1 second')
                     ELSE j.slurm_due END,
    slurm_wait = CASE WHEN stored.final THEN interval '1 second' ELSE j.slurm_wait END
FROM stored
WHERE j.stored_id = stored.stored_id
RETURNING j.stored_id
