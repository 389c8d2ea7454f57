-- From merged jobs to their facts, which are the record of what the rollups count of them.
--
-- Starting one of these statements costs more than running it for a job, so each takes a whole batch,
-- and the functions of one job are inlined into it. The planner cannot tell how many rows those give.
-- So OFFSET 0 makes a look-up use its index, and other joins are kept from being nested loops.

-- Jobs with the notes that their merges left: see ingest/merge/report_notes.c.
CREATE OR REPLACE FUNCTION store.noted_jobs(ids bigint[])
RETURNS TABLE (job store.jobs, notes jsonb) LANGUAGE sql STABLE AS $$
    SELECT j, (SELECT notes::jsonb FROM store.reports
               WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on))
    FROM store.jobs AS j
    WHERE stored_id = ANY (ids)
    OFFSET 0
$$;

CREATE OR REPLACE FUNCTION store.add_owners(ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM store.owner_id(cluster, partition, account, uid, user_name, r.program)
    FROM store.jobs AS j
    LEFT JOIN LATERAL (SELECT program FROM store.runs
                       WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on)
                       OFFSET 0) AS r ON true
    WHERE stored_id = ANY (ids)
    GROUP BY cluster, partition, account, uid, user_name, r.program
    ORDER BY min(stored_id), r.program;
END
$$;

-- A job's facts without their items. Programs share the overhead by their CPU time.
CREATE OR REPLACE FUNCTION store.job_figures(job store.jobs, notes jsonb)
RETURNS SETOF store.facts LANGUAGE sql STABLE AS $$
    SELECT job.stored_id,
           (SELECT * FROM store.owner_of(job, program)),
           job.filed_on, coalesce(min((r).run), 1) = 1, coalesce(job.complete, false),
           count((r).run)::integer, sum(store.ms((r).cpu_s)),
           sum(store.ms(weight * (r).compute_s)), sum(store.ms(weight * (r).mpi_s)),
           sum(store.ms(weight * (r).io_s)), sum(store.ms(weight * (r).idle_s)),
           sum(store.ms(lost_s)), sum(store.ms(unused_s)), sum(store.ms(gain_s)),
           coalesce(sum((r).ranks::float8), 0),
           coalesce(sum((r).ranks::float8 - (r).ranks_reported), 0),
           coalesce(sum((r).samples::float8), 0),
           coalesce(sum((note ->> 'samples_dropped')::float8), 0),
           coalesce(sum((note ->> 'stacks_cut')::float8), 0), sum(store.ms(unnamed_s)),
           store.ms((notes ->> 'overhead_cpu_s')::float8 * sum((r).cpu_s) / nullif(job.cpu_s, 0)),
           '{1, 1, 1, 1, 1, 1, 1, 1, 1}'::integer[], '{}'::integer[], '{}'::float8[],
           NULL::float8[], NULL::integer[]
    FROM (SELECT) AS even_without_runs
    LEFT JOIN store.noted_runs(job, notes) ON true
    CROSS JOIN LATERAL (
        SELECT (r).program, store.cores_held(r) AS weight,
               max(saving_core_s) AS gain_s,
               sum(saving_core_s)
                   FILTER (WHERE id IN ('idle-cores', 'idle-nodes', 'serial-step')) AS unused_s
        FROM jsonb_to_recordset(note -> 'findings') AS finding (id text, saving_core_s float8)
    ) AS savings
    CROSS JOIN LATERAL (
        SELECT sum(all_threads_cpu_s) AS unnamed_s
        FROM store.functions_of(r)
        WHERE function LIKE '[%' OR function LIKE '%+0x%'
    ) AS unnamed
    GROUP BY program
$$;

-- The aggregates take each fact's elements in the order of `in_order`.
CREATE OR REPLACE FUNCTION store.add_question_facts(ids bigint[])
RETURNS void LANGUAGE plpgsql SET enable_nestloop = off SET enable_mergejoin = off AS $$
DECLARE
    all_topics store.topic[] := enum_range(NULL::store.topic);
BEGIN
    WITH jobs AS MATERIALIZED (SELECT * FROM store.noted_jobs(ids)),
    elements AS MATERIALIZED (
        SELECT (job).stored_id, (job).runs > 1 AS several_runs, element.*
        FROM jobs
        CROSS JOIN LATERAL store.job_elements(job, notes) AS element
    ),
    items AS MATERIALIZED (
        SELECT topic, names, coalesce((SELECT * FROM store.known_item(topic, names)),
                                      store.item_id(topic, names)) AS item_id
        FROM elements
        GROUP BY topic, names
        ORDER BY min(stored_id), topic, names
    ),
    -- A place is much quicker to sort by than a topic.
    in_order AS (
        SELECT stored_id, program, topic, item_id, sum(amount) AS amount, sum(extra) AS extra
        FROM elements
        JOIN (SELECT *, row_number() OVER (ORDER BY topic, item_id) AS place FROM items) AS placed
            USING (topic, names)
        GROUP BY stored_id, program, place, topic, item_id
        ORDER BY stored_id, program, place
    ),
    listed AS (
        SELECT stored_id, program, array_agg(topic) AS topics, array_agg(item_id) AS items,
               array_agg(amount) AS amounts, array_agg(extra) FILTER (WHERE topic < 'call') AS extras
        FROM in_order
        GROUP BY stored_id, program
    ),
    repeated AS (
        SELECT stored_id, program, array_agg(item_id ORDER BY topic, item_id) AS repeats
        FROM (SELECT *, row_number() OVER (
                            PARTITION BY stored_id, CASE WHEN topic <> 'imbalance' THEN item_id END
                            ORDER BY program) AS turn
              FROM (SELECT DISTINCT stored_id, program, topic, item_id
                    FROM elements
                    JOIN items USING (topic, names)
                    WHERE several_runs AND topic <> 'node') AS element) AS turns
        WHERE turn > 1
        GROUP BY stored_id, program
    )
    INSERT INTO store.facts
    SELECT stored_id, owner_id, filed_on, is_first, complete, runs, cpu_ms, compute_ms, mpi_ms, io_ms,
           idle_ms, imbalance_ms, unused_ms, gain_ms, ranks, ranks_missing, samples, samples_dropped,
           stacks_cut, unnamed_ms, overhead_ms,
           1 || ARRAY(SELECT 1 + coalesce(width_bucket(topic, topics), 0)
                      FROM unnest(all_topics) AS topic),
           coalesce(listed.items, '{}'), coalesce(listed.amounts, '{}'), listed.extras, repeated.repeats
    FROM (SELECT figures.*, (SELECT program FROM store.owners WHERE owner_id = figures.owner_id)
          FROM jobs
          CROSS JOIN LATERAL store.job_figures(job, notes) AS figures
          OFFSET 0) AS fact
    LEFT JOIN listed USING (stored_id, program)
    LEFT JOIN repeated USING (stored_id, program);
END
$$;

CREATE OR REPLACE FUNCTION store.add_imbalanced_runs(ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.imbalanced_runs
    SELECT (job).stored_id, store.ms(lost_s), store.ms((r).elapsed_s * threads), (r).run,
           (job).filed_on, (SELECT * FROM store.owner_of(job, (r).program)),
           coalesce((SELECT * FROM store.known_item('imbalance', names)),
                    store.item_id('imbalance', names)),
           (r).ranks, slowest.rank, slowest.node
    FROM store.noted_jobs(ids)
    CROSS JOIN LATERAL store.noted_runs(job, notes)
    CROSS JOIN LATERAL (SELECT * FROM store.most_imbalanced(r) OFFSET 0) AS worst (names)
    CROSS JOIN LATERAL (SELECT rank, node
                        FROM (SELECT unnest((p).rank), unnest((p).node), unnest((p).compute_s),
                                     unnest((p).io_s), unnest((p).idle_s))
                             AS one (rank, node, compute_s, io_s, idle_s)
                        ORDER BY rank = (SELECT (note ->> 'busiest_rank')::integer) DESC,
                                 compute_s + io_s + idle_s DESC, rank
                        LIMIT 1) AS slowest
    WHERE lost_s > 0;
END
$$;

CREATE OR REPLACE FUNCTION store.add_daily_facts(ids bigint[])
RETURNS void LANGUAGE plpgsql SET enable_nestloop = off SET enable_mergejoin = off AS $$
BEGIN
    WITH runs AS MATERIALIZED (
        SELECT stored_id, filed_on, r, (SELECT * FROM store.owner_of(j, (r).program)) AS owner_id
        FROM store.jobs AS j
        CROSS JOIN LATERAL (SELECT one::store.runs
                            FROM store.runs AS one
                            WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on)
                            OFFSET 0) AS found (r)
        WHERE stored_id = ANY (ids)
    ),
    by_program AS (
        SELECT stored_id, owner_id, filed_on, count(*) AS runs, sum((r).ranks) AS ranks,
               coalesce(sum((r).cpu_s::numeric), 0) AS cpu_s
        FROM runs
        GROUP BY stored_id, owner_id, filed_on
    ),
    -- A merge writes no empty library.
    functions AS MATERIALIZED (
        SELECT stored_id, owner_id, f.*
        FROM runs
        CROSS JOIN LATERAL (SELECT function, coalesce(library, '') AS library, function_group,
                                   all_threads_cpu_s
                            FROM store.functions_of(r)
                            OFFSET 0) AS f
    ),
    items AS MATERIALIZED (
        SELECT function, library, function_group,
               coalesce((SELECT * FROM store.known_item('function', names)),
                        store.item_id('function', names)) AS item_id
        FROM (SELECT function, library, function_group, min(stored_id) AS first_job,
                     ARRAY[function, nullif(library, ''), function_group] AS names
              FROM functions
              GROUP BY function, library, function_group) AS named
        ORDER BY first_job, names
    ),
    by_function AS (
        SELECT stored_id, owner_id, item_id, count(*) AS runs,
               coalesce(sum(all_threads_cpu_s::numeric), 0) AS cpu_s
        FROM functions
        JOIN items USING (function, library, function_group)
        GROUP BY stored_id, owner_id, item_id
    )
    INSERT INTO store.daily_facts
    SELECT stored_id, owner_id, filed_on, runs, ranks, cpu_s, functions, function_runs, function_cpu_s
    FROM by_program
    LEFT JOIN (SELECT stored_id, owner_id, array_agg(item_id) AS functions,
                      array_agg(runs) AS function_runs, array_agg(cpu_s) AS function_cpu_s
               FROM by_function
               GROUP BY stored_id, owner_id) AS listed USING (stored_id, owner_id);
END
$$;

-- The notes are then not needed.
CREATE OR REPLACE FUNCTION store.add_facts(ids bigint[])
RETURNS void LANGUAGE plpgsql SET work_mem = '64MB' AS $$
BEGIN
    PERFORM store.add_owners(ids);
    PERFORM store.add_question_facts(ids);
    PERFORM store.add_imbalanced_runs(ARRAY(SELECT stored_id FROM store.facts
                                            WHERE stored_id = ANY (ids) AND imbalance_ms > 0));
    PERFORM store.add_daily_facts(ids);
    PERFORM store.add_gpu_facts(ids);
    UPDATE store.reports SET notes = NULL WHERE stored_id = ANY (ids);
END
$$;
