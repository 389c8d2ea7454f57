-- From a merged job to its facts, which are the record of what the rollups count of it.

-- A job's facts without their items. Programs share the overhead by their CPU time.
CREATE OR REPLACE FUNCTION store.job_figures(job store.jobs, notes jsonb)
RETURNS SETOF store.facts LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT job.stored_id,
           store.owner_of(job, (r).program),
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
        SELECT store.cores_held(r) AS weight,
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
    GROUP BY (r).program;
END
$$;

CREATE OR REPLACE FUNCTION store.job_items(job store.jobs, notes jsonb)
RETURNS TABLE (owner_id integer, topics store.topic[], items integer[], amounts double precision[],
               extras double precision[], repeats integer[])
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT store.owner_of(job, program),
           array_agg(topic ORDER BY topic, item_id), array_agg(item_id ORDER BY topic, item_id),
           array_agg(amount ORDER BY topic, item_id),
           array_agg(extra ORDER BY topic, item_id) FILTER (WHERE topic < 'call'),
           array_agg(item_id) FILTER (WHERE turn > 1 AND topic <> 'node')
    FROM (SELECT *, coalesce((SELECT * FROM store.known_item(topic, names)),
                             store.item_id(topic, names)) AS item_id,
                 row_number() OVER (
                     PARTITION BY topic, CASE WHEN topic <> 'imbalance' THEN names END
                     ORDER BY program) AS turn
          FROM store.job_elements(job, notes)) AS element
    GROUP BY program;
END
$$;

CREATE OR REPLACE FUNCTION store.add_imbalanced_runs(job store.jobs, notes jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.imbalanced_runs
    SELECT job.stored_id, store.ms(lost_s), store.ms((r).elapsed_s * threads), (r).run,
           job.filed_on, store.owner_of(job, (r).program),
           store.item_id('imbalance', store.most_imbalanced(r)), (r).ranks, slowest.rank,
           slowest.node
    FROM store.noted_runs(job, notes)
    CROSS JOIN LATERAL (SELECT rank, node
                        FROM unnest((p).rank, (p).node, (p).compute_s, (p).io_s, (p).idle_s)
                             AS one (rank, node, compute_s, io_s, idle_s)
                        ORDER BY rank = (note ->> 'busiest_rank')::integer DESC,
                                 compute_s + io_s + idle_s DESC, rank
                        LIMIT 1) AS slowest
    WHERE lost_s > 0;
END
$$;

-- OFFSET 0 makes each run's functions an index look-up, whatever the statistics say.
CREATE OR REPLACE FUNCTION store.add_daily_facts(job store.jobs)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH runs AS MATERIALIZED (
        SELECT r FROM store.runs AS r WHERE (stored_id, filed_on) = (job.stored_id, job.filed_on)
    ),
    by_program AS (
        SELECT (r).program, count(*) AS runs, sum((r).ranks) AS ranks,
               coalesce(sum((r).cpu_s::numeric), 0) AS cpu_s
        FROM runs
        GROUP BY (r).program
    ),
    by_function AS (
        SELECT (r).program,
               coalesce((SELECT * FROM store.known_item('function', names)),
                        store.item_id('function', names)) AS item_id,
               count(*) AS runs, coalesce(sum(all_threads_cpu_s::numeric), 0) AS cpu_s
        FROM runs
        CROSS JOIN LATERAL (SELECT ARRAY[function, library, function_group] AS names, all_threads_cpu_s
                            FROM store.functions_of(r)
                            OFFSET 0) AS f
        GROUP BY (r).program, names
    )
    INSERT INTO store.daily_facts
    SELECT job.stored_id, store.owner_of(job, program), job.filed_on, runs, ranks, cpu_s,
           functions, function_runs, function_cpu_s
    FROM by_program
    LEFT JOIN (SELECT program, array_agg(item_id) AS functions, array_agg(runs) AS function_runs,
                      array_agg(cpu_s) AS function_cpu_s
               FROM by_function
               GROUP BY program) AS listed USING (program);
END
$$;

CREATE OR REPLACE FUNCTION store.add_facts(id bigint, notes jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job store.jobs := (SELECT j FROM store.jobs AS j WHERE stored_id = id);
    fact store.facts;
    made record;
    imbalanced boolean := false;
BEGIN
    FOR made IN
        SELECT figures, listed.*
        FROM store.job_figures(job, notes) AS figures
        LEFT JOIN store.job_items(job, notes) AS listed ON listed.owner_id = figures.owner_id
    LOOP
        fact := made.figures;
        IF made.items IS NOT NULL THEN
            fact.starts := 1 || ARRAY(SELECT 1 + width_bucket(topic, made.topics)
                                      FROM unnest(enum_range(NULL::store.topic)) AS topic);
            fact.items := made.items;
            fact.amounts := made.amounts;
            fact.extras := made.extras;
            fact.repeats := made.repeats;
        END IF;
        INSERT INTO store.facts VALUES (fact.*);
        imbalanced := imbalanced OR fact.imbalance_ms > 0;
    END LOOP;
    IF imbalanced THEN
        PERFORM store.add_imbalanced_runs(job, notes);
    END IF;
    PERFORM store.add_daily_facts(job);
END
$$;
