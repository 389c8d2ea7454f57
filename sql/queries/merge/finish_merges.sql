-- $1 the jobs' ids, with commas, and $2 their outcomes, as ingest/merge/batch.c lists them:
--   changes                            the count that was read before the uploads
--   job                                the report's object of that name
--   program, ranks, verdict, finding   the largest run's
--   start_us, end_us                   the job's, which a node's wrong clock has no part in
UPDATE store.jobs AS j
SET merged_changes = new.changes,
    -- What came during the merge waits as store.put_snapshot says.
    merge_due = CASE WHEN j.changes = new.changes THEN NULL
                     WHEN j.final_changes > new.changes OR j.final_state IS NOT NULL
                     THEN greatest(j.merge_due, clock_timestamp() + interval '1 second')
                     ELSE now() + least(greatest(j.ended_at - j.started_at, '30 seconds'), '1 hour')
                END,
    stale_since = now(),
    started_at = timestamptz 'epoch' + new.start_us * interval '1 microsecond',
    ended_at = CASE WHEN j.changes > new.changes THEN j.ended_at
                    ELSE timestamptz 'epoch' + new.end_us * interval '1 microsecond' END,
    merge_attempts = 0,
    rollup_due = true,
    rollup_retry = NULL,
    has_script = new.has_script,
    user_name = coalesce(merged."user", j.user_name),
    job_name = coalesce(merged.name, j.job_name),
    mode = coalesce(merged.mode, j.mode),
    merged_state = merged.state,
    ending = merged.ending ->> 'text',
    program_failed = merged.worst_run IS NOT NULL OR merged.failure IS NOT NULL,
    nodes = merged.nodes,
    elapsed_s = merged.elapsed_s,
    cpu_s = merged.cpu_s,
    complete = new.complete,
    runs = new.runs,
    program = new.program,
    ranks = new.ranks,
    verdict = new.verdict,
    finding = new.finding
FROM json_to_recordset($2) AS new (stored_id bigint, changes bigint, job json, complete boolean,
                                   has_script boolean, runs bigint, start_us bigint, end_us bigint,
                                   program text, ranks bigint, verdict text, finding text)
CROSS JOIN json_to_record(new.job) AS merged ("user" text, name text, mode text, state text,
                                              ending json, worst_run bigint, failure json,
                                              nodes bigint, elapsed_s float8, cpu_s float8)
WHERE j.stored_id = new.stored_id AND j.stored_id = ANY (string_to_array($1, ',')::bigint[])
