-- The GPU time of jobs, and its sums. The caller holds the rollups' lock.

-- A job's time, by the program of each run. The largest run also has what no run was on.
CREATE OR REPLACE FUNCTION store.gpu_runs(job store.jobs, notes jsonb)
RETURNS TABLE (program text, findings jsonb, held_s double precision, busy_s double precision,
               idle_s double precision)
LANGUAGE sql STABLE AS $$
    SELECT (r).program, note -> 'findings',
           own.held_s + is_first * (whole.held_s - sum(own.held_s) OVER ()),
           own.busy_s + is_first * (whole.busy_s - sum(own.busy_s) OVER ()),
           own.idle_s + is_first * (whole.idle_s - sum(own.idle_s) OVER ())
    FROM jsonb_to_record(notes -> 'gpus') AS whole (held_s float8, busy_s float8, idle_s float8)
    LEFT JOIN store.noted_runs(job, notes) ON true
    CROSS JOIN LATERAL (
        SELECT coalesce((note #>> '{gpus, held_s}')::float8, 0),
               coalesce((note #>> '{gpus, busy_s}')::float8, 0),
               coalesce((note #>> '{gpus, idle_s}')::float8, 0),
               (coalesce((r).run, 1) = 1)::integer
    ) AS own (held_s, busy_s, idle_s, is_first)
$$;

-- Notes name GPUs only if their job had some, and looking at the text spares parsing the others.
CREATE OR REPLACE FUNCTION store.add_gpu_facts(ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    ids := ARRAY(SELECT stored_id FROM store.reports
                 WHERE stored_id = ANY (ids) AND notes LIKE '%"gpus":%');
    IF ids = '{}' THEN
        RETURN;
    END IF;
    WITH runs AS MATERIALIZED (
        SELECT (job).stored_id, (job).filed_on,
               (SELECT * FROM store.owner_of(job, run.program)) AS owner_id, run.*
        FROM store.noted_jobs(ids)
        CROSS JOIN LATERAL store.gpu_runs(job, notes) AS run
        WHERE notes ? 'gpus'
    ),
    times AS (
        SELECT stored_id, owner_id, filed_on, store.ms(sum(held_s)) AS held_ms,
               store.ms(sum(busy_s)) AS busy_ms, store.ms(sum(idle_s)) AS idle_ms
        FROM runs
        GROUP BY stored_id, owner_id, filed_on
    ),
    gains AS (
        SELECT stored_id, owner_id, id AS finding, store.ms(sum(saving_gpu_s)) AS gain_ms
        FROM runs
        CROSS JOIN jsonb_to_recordset(findings) AS finding (id text, saving_gpu_s float8)
        WHERE saving_gpu_s > 0
        GROUP BY stored_id, owner_id, id
        UNION ALL
        SELECT stored_id, owner_id, '', 0 FROM times WHERE held_ms > 0
    )
    INSERT INTO store.gpu_facts
    SELECT stored_id, held_ms, busy_ms, idle_ms, gain_ms, owner_id, filed_on, finding
    FROM times
    JOIN gains USING (stored_id, owner_id);
END
$$;

-- Adds the facts of the jobs `ids`, or with sign = -1 takes them out.
CREATE OR REPLACE FUNCTION store.sum_gpu_totals(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.gpu_totals AS old
    SELECT sign * sum(held_ms), sign * sum(busy_ms), sign * sum(idle_ms), sign * sum(gain_ms),
           sign * count(*), target.owner_id, span, store.period_of(span, filed_on) AS period, finding
    FROM store.gpu_facts AS f
    CROSS JOIN LATERAL (
        VALUES (f.owner_id, 'day'::store.span), (f.owner_id, 'month'), (f.owner_id, 'ever'),
               ((SELECT place_id FROM store.owners WHERE owner_id = f.owner_id), 'day')
    ) AS target (owner_id, span)
    WHERE stored_id = ANY (ids)
    GROUP BY span, period, target.owner_id, finding
    ON CONFLICT (owner_id, span, period, finding) DO UPDATE
    SET held_ms = old.held_ms + excluded.held_ms,
        busy_ms = old.busy_ms + excluded.busy_ms,
        idle_ms = old.idle_ms + excluded.idle_ms,
        gain_ms = old.gain_ms + excluded.gain_ms,
        jobs = old.jobs + excluded.jobs;
END
$$;
