
-- From a merged job to its facts. The caller holds the rollups' lock, so nothing else adds an item
-- or an owner meanwhile.

-- The bound is far above any real job, and keeps a forged one from spoiling the others' sums.
CREATE FUNCTION store.ms(seconds double precision) RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN round(1000 * least(greatest(seconds, 0), 1e12));

CREATE FUNCTION store.key_of(parts text[]) RETURNS bytea LANGUAGE sql STABLE
RETURN substr(sha256(convert_to(parts::text, 'UTF8')), 1, 16);

CREATE FUNCTION store.item_id(its_topic store.topic, its_names text[]) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    its_key bytea := store.key_of(its_topic::text || its_names);
    id integer := (SELECT item_id FROM store.items WHERE key = its_key);
    siblings integer[];
BEGIN
    IF id IS NOT NULL THEN
        RETURN id;
    END IF;
    INSERT INTO store.items (topic, key, names) VALUES (its_topic, its_key, its_names)
    RETURNING item_id INTO id;
    IF its_topic = 'workload' THEN
        siblings := ARRAY(SELECT item_id
                          FROM store.items
                          WHERE topic = 'workload' AND names[2] = its_names[2]
                            AND names[:4] = its_names[:4]
                          ORDER BY item_id);
        UPDATE store.items SET family = siblings[1], cores = names[4]::float8 * names[5]::float8
        WHERE item_id = ANY (siblings) AND cardinality(siblings) > 1;
    END IF;
    RETURN id;
END
$$;

CREATE FUNCTION store.owner_id(its_cluster text, its_partition text, its_account text = NULL,
                               its_uid bigint = NULL, its_user_name text = NULL,
                               its_program text = NULL)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    its_key bytea := store.key_of(ARRAY[its_cluster, its_partition, its_account, its_uid::text,
                                        its_user_name, its_program]);
    id integer := (SELECT owner_id FROM store.owners WHERE key = its_key);
BEGIN
    IF id IS NULL THEN
        INSERT INTO store.owners (place_id, uid, cluster, partition, account, user_name, program, key)
        VALUES (CASE WHEN its_uid IS NOT NULL THEN store.owner_id(its_cluster, its_partition) END,
                its_uid, its_cluster, its_partition, its_account, its_user_name, its_program,
                its_key)
        RETURNING owner_id INTO id;
    END IF;
    RETURN id;
END
$$;

-- Each node's median rank against the median of the other nodes. Of two ranks the faster is the
-- median, so one slow rank among several never counts against its node. Under a second, sampling
-- is too coarse to compare.
CREATE FUNCTION store.compare_nodes(p store.rank_profiles)
RETURNS TABLE (node text, part bigint, own_s double precision, peers_s double precision)
LANGUAGE sql IMMUTABLE AS $$
    WITH medians AS (
        SELECT node, count(*) AS ranks, min(rank) AS first_rank,
               percentile_disc(0.5) WITHIN GROUP (ORDER BY compute_s) AS median_s
        FROM unnest(p.node, p.rank, p.compute_s) AS one (node, rank, compute_s)
        GROUP BY node
    ),
    ordered AS (
        SELECT *, row_number() OVER (ORDER BY median_s, node) AS place,
               row_number() OVER (ORDER BY first_rank) - 1 AS part
        FROM medians
    )
    SELECT node, part % 8, ranks * median_s, ranks * peer_s
    FROM ordered
    CROSS JOIN (SELECT array_agg(median_s ORDER BY median_s) AS sorted,
                       count(*)::integer / 2 AS low, (count(*)::integer + 1) / 2 AS high
                FROM medians) AS every_node
    CROSS JOIN LATERAL (
        SELECT (sorted[low + (place <= low)::integer] + sorted[high + (place <= high)::integer]) / 2
    ) AS others (peer_s)
    WHERE peer_s >= 1
$$;

-- A job's runs, with what the tables lack from `notes`: see ingest/report_notes.c.
CREATE FUNCTION store.noted_runs(job store.jobs, notes jsonb)
RETURNS TABLE (r store.runs, p store.rank_profiles, note jsonb, threads bigint,
               lost_s double precision)
LANGUAGE sql STABLE AS $$
    SELECT r, p, note, working.threads,
           CASE WHEN note -> 'findings' @> '[{"id": "rank-imbalance"}]'
                     OR (job.complete AND NOT r.forked
                         AND r.imbalance_s > greatest(0.1, 2 * r.noise_s) AND r.noise_s IS NOT NULL)
                THEN r.imbalance_s * working.threads END
    FROM store.runs AS r
    CROSS JOIN LATERAL (SELECT one::store.rank_profiles
                        FROM store.rank_profiles AS one
                        WHERE (stored_id, filed_on, run) = (job.stored_id, job.filed_on, r.run)
                        OFFSET 0) AS ranks (p)
    CROSS JOIN LATERAL (SELECT sum(count) FROM unnest((p).threads) AS count) AS working (threads)
    CROSS JOIN LATERAL (SELECT notes #> ARRAY['runs', (r.run - 1)::text]) AS noted (note)
    WHERE (r.stored_id, r.filed_on) = (job.stored_id, job.filed_on)
$$;

CREATE FUNCTION store.functions_of(r store.runs) RETURNS SETOF store.function_profiles
LANGUAGE sql STABLE AS $$
    SELECT *
    FROM store.function_profiles
    WHERE (stored_id, filed_on, run) = (r.stored_id, r.filed_on, r.run)
$$;

CREATE FUNCTION store.most_imbalanced(r store.runs) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT ARRAY[function, library]
                     FROM store.functions_of(r)
                     WHERE function_group <> 'MPI' AND imbalance_s > 0
                     ORDER BY imbalance_s DESC, place
                     LIMIT 1), '{NULL, NULL}');
END
$$;

-- A call's time is its function's. What the listed callers leave of it has none.
CREATE FUNCTION store.calls_of(r store.runs, note jsonb)
RETURNS TABLE (call text, caller text, mean_s double precision) LANGUAGE sql STABLE AS $$
    SELECT f.function, part.caller, part.mean_s
    FROM (SELECT function, sum(self_mean_s) AS mean_s
          FROM store.functions_of(r)
          WHERE function_group = 'MPI' AND self_mean_s > 0
          GROUP BY function) AS f
    CROSS JOIN LATERAL (
        SELECT array_agg(caller) AS callers, array_agg(c.mean_s) AS times, sum(c.mean_s) AS listed_s
        FROM jsonb_to_recordset(note -> 'calls') AS c (caller text, callee text, mean_s float8)
        WHERE callee = f.function AND c.mean_s > 0
    ) AS listed
    CROSS JOIN LATERAL (
        SELECT caller, time_s * least(1, f.mean_s / listed_s)
        FROM unnest(callers, times) AS one (caller, time_s)
        UNION ALL
        SELECT NULL, f.mean_s - coalesce(listed_s, 0)
        WHERE coalesce(listed_s, 0) < 0.99 * f.mean_s - 0.0001
    ) AS part (caller, mean_s)
$$;

-- The items of one run, but for its imbalance and its nodes.
CREATE FUNCTION store.elements_of(r store.runs, note jsonb)
RETURNS TABLE (topic store.topic, names text[], amount double precision, extra double precision)
LANGUAGE sql STABLE AS $$
    SELECT 'finding'::store.topic, ARRAY[id], store.ms(saving_core_s), store.ms(r.cpu_s)
    FROM jsonb_to_recordset(note -> 'findings') AS finding (id text, saving_core_s float8)
    UNION ALL
    SELECT 'workload',
           ARRAY[r.program, note ->> 'workload', r.cpu_model, r.threads::text, r.ranks::text],
           store.ms(r.elapsed_s), 1
    WHERE note ->> 'workload' IS NOT NULL AND note -> 'ending' @> '{"kind": "exit", "code": 0}'
      AND r.ranks = r.ranks_reported
    UNION ALL
    SELECT 'call', ARRAY[call, caller, r.program], store.ms(mean_s * r.ranks_reported), NULL
    FROM store.calls_of(r, note)
    UNION ALL
    SELECT 'library', ARRAY[path, name, build_id], store.ms(cpu_s), NULL
    FROM jsonb_to_recordset(note -> 'libraries')
         AS library (path text, name text, build_id text, cpu_s float8)
    UNION ALL
    SELECT 'function', ARRAY[function, library, function_group], store.ms(all_threads_cpu_s), NULL
    FROM store.functions_of(r)
    WHERE store.ms(all_threads_cpu_s) > 0
$$;

-- One row for each program and item. A program has one imbalance, and one comparison of a node.
CREATE FUNCTION store.job_elements(job store.jobs, notes jsonb)
RETURNS TABLE (program text, topic store.topic, names text[], amount double precision,
               extra double precision)
LANGUAGE sql STABLE AS $$
    WITH runs AS MATERIALIZED (SELECT * FROM store.noted_runs(job, notes))
    SELECT (r).program, topic, names, sum(amount), sum(extra)
    FROM runs
    CROSS JOIN LATERAL store.elements_of(r, note)
    GROUP BY (r).program, topic, names
    UNION ALL
    SELECT (r).program, 'imbalance',
           store.most_imbalanced((array_agg(r ORDER BY lost_s DESC, (r).run))[1]),
           sum(store.ms(lost_s)), sum(store.ms((r).elapsed_s * threads))
    FROM runs
    WHERE lost_s > 0
    GROUP BY (r).program
    UNION ALL
    SELECT (r).program, 'node',
           ARRAY[node, job.cluster, min(part)::text,
                 CASE WHEN sum(own_s) > 1.1 * sum(peers_s) THEN 'slow' ELSE '' END],
           store.ms(sum(own_s)), store.ms(sum(peers_s))
    FROM runs
    CROSS JOIN LATERAL store.compare_nodes(p)
    WHERE job.complete AND (r).uses_mpi AND (r).nodes > 1
    GROUP BY (r).program, node
$$;

CREATE FUNCTION store.owner_of(job store.jobs, program text) RETURNS integer LANGUAGE sql
RETURN store.owner_id(job.cluster, job.partition, job.account, job.uid, job.user_name, program);

-- A job's facts without their items. Programs share the overhead by their CPU time.
CREATE FUNCTION store.job_figures(job store.jobs, notes jsonb) RETURNS SETOF store.facts
LANGUAGE plpgsql AS $$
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
           '{1, 1, 1, 1, 1, 1, 1, 1}'::integer[], '{}'::integer[], '{}'::float8[],
           NULL::float8[], NULL::integer[]
    FROM (SELECT) AS even_without_runs
    LEFT JOIN store.noted_runs(job, notes) ON true
    CROSS JOIN LATERAL (
        SELECT greatest((r).cpu_s / nullif((r).time_s, 0), (r).ranks_reported) AS weight,
               max(saving_core_s) AS gain_s,
               sum(saving_core_s) FILTER (WHERE id IN ('idle-cores', 'idle-nodes')) AS unused_s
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

CREATE FUNCTION store.job_items(job store.jobs, notes jsonb)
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
    FROM (SELECT *, store.item_id(topic, names) AS item_id,
                 row_number() OVER (
                     PARTITION BY topic, CASE WHEN topic <> 'imbalance' THEN names END
                     ORDER BY program) AS turn
          FROM store.job_elements(job, notes)) AS element
    GROUP BY program;
END
$$;

CREATE FUNCTION store.add_imbalanced_runs(job store.jobs, notes jsonb) RETURNS void
LANGUAGE plpgsql AS $$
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
                        ORDER BY compute_s + io_s + idle_s DESC, rank
                        LIMIT 1) AS slowest
    WHERE lost_s > 0;
END
$$;

CREATE FUNCTION store.add_facts(id bigint, notes jsonb) RETURNS void LANGUAGE plpgsql AS $$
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
END
$$;
