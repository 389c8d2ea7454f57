-- $3 the count of changes that was read before the uploads, $4 the report, $5 its "job" object,
-- $6 whether it is complete, $7 its number of runs, $8 and $9 the largest run's program and ranks,
-- $10 whether the batch script is among its steps, $11 and $12 that run's verdict and first finding,
-- $13 and $14 the job's start and end, which a node's wrong clock has no part in, $15 the notes
WITH report AS (
    INSERT INTO store.reports (stored_id, filed_on, report, notes)
    VALUES ($1, $2, $4, $15)
    ON CONFLICT (stored_id, filed_on) DO UPDATE SET report = excluded.report, notes = excluded.notes
)
UPDATE store.jobs AS j
SET merged_changes = $3,
    -- What came during the merge waits as uploads/store_upload.sql says.
    merge_due = CASE WHEN j.changes = $3 THEN NULL
                     WHEN j.final_changes > $3 OR j.final_state IS NOT NULL
                     THEN greatest(j.merge_due, clock_timestamp() + interval '1 second')
                     ELSE now() + least(greatest(j.ended_at - j.started_at, '30 seconds'), '1 hour')
                END,
    stale_since = now(),
    started_at = timestamptz 'epoch' + $13::bigint * interval '1 microsecond',
    ended_at = CASE WHEN j.changes > $3 THEN j.ended_at
                    ELSE timestamptz 'epoch' + $14::bigint * interval '1 microsecond' END,
    merge_attempts = 0,
    rollup_due = true,
    has_script = $10,
    user_name = coalesce(merged."user", j.user_name),
    job_name = coalesce(merged.name, j.job_name),
    mode = coalesce(merged.mode, j.mode),
    merged_state = merged.state,
    ending = merged.ending ->> 'text',
    program_failed = merged.worst_run IS NOT NULL OR merged.failure IS NOT NULL,
    nodes = merged.nodes,
    elapsed_s = merged.elapsed_s,
    cpu_s = merged.cpu_s,
    complete = $6,
    runs = $7,
    program = $8,
    ranks = $9,
    verdict = $11,
    finding = $12
FROM json_to_record($5) AS merged ("user" text, name text, mode text, state text, ending json,
                                   worst_run bigint, failure json,
                                   nodes bigint, elapsed_s double precision, cpu_s double precision)
WHERE j.stored_id = $1
