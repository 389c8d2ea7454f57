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
),
-- A merge takes in the whole job, so the background does one only when it is worth that:
--   after a step, in a lull, which is the longer the more earlier steps would be merged again;
--   while steps run, after as long as the job has run, and then hourly.
-- Whoever asks for the report has it merged sooner.
facts AS (
    SELECT stored.*,
           j.final_state IS NOT NULL
           OR EXISTS (SELECT FROM store.uploads
                      WHERE (stored_id, filed_on) = ($1, $2) AND step_id >= script.least_id AND final)
           OR (stored.final AND $5 >= script.least_id) AS job_over,
           -- Slurm numbers a job's steps from 0.
           least($5, 3600) * greatest($7, j.nodes) AS earlier_uploads,
           j.final_changes > j.merged_changes AS step_waits,
           j.merged_changes > 0 AS merged_before,
           stored.ended_at - j.started_at AS age
    FROM stored
    JOIN store.jobs AS j USING (stored_id)
    CROSS JOIN (SELECT 4294967290 AS least_id) AS script
),
plan AS (
    SELECT *,
           CASE WHEN prompt THEN interval '0.5 seconds'
                ELSE least(earlier_uploads, 3600) * interval '1 second' END AS lull,
           CASE WHEN job_over OR NOT merged_before OR (final AND prompt) THEN interval '30 seconds'
                WHEN final THEN interval '1 hour'
                ELSE least(greatest(age, '30 seconds'), '1 hour') END AS patience
    FROM facts
    CROSS JOIN LATERAL (SELECT job_over OR earlier_uploads <= 8 AS prompt) AS kind
),
-- From when the patience counts.
timed AS (
    SELECT plan.*,
           CASE WHEN j.merged_changes = j.changes OR (final AND prompt AND NOT step_waits) THEN now()
                ELSE j.stale_since END AS since
    FROM plan
    JOIN store.jobs AS j USING (stored_id)
)
UPDATE store.jobs AS j
SET started_at = least(j.started_at, stored.started_at),
    ended_at = greatest(j.ended_at, stored.ended_at),
    changes = j.changes + 1,
    final_changes = CASE WHEN stored.final THEN j.changes + 1 ELSE j.final_changes END,
    changed_at = now(),
    stale_since = stored.since,
    merge_due = CASE WHEN stored.final THEN least(now() + stored.lull, stored.since + stored.patience)
                     ELSE least(j.merge_due, now() + stored.patience) END,
    -- When a step has ended, the job may have too.
    slurm_due = CASE WHEN stored.final AND j.final_state IS NULL
                     THEN least(j.slurm_due, now() + interval '1 second')
                     ELSE j.slurm_due END,
    slurm_wait = CASE WHEN stored.final THEN interval '1 second' ELSE j.slurm_wait END
FROM timed AS stored
WHERE j.stored_id = stored.stored_id
RETURNING j.stored_id
