-- What a merged job has of each topic: its findings, functions, libraries, packages, calls and nodes.

-- Each node's median rank against the median of the other nodes. Of two ranks the faster is the
-- median, so one slow rank among several never counts against its node. Under a second, sampling
-- is too coarse to compare.
CREATE OR REPLACE FUNCTION store.compare_nodes(p store.rank_profiles)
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

-- Each hard-working GPU of a run against the median one of its model, by the clock that it kept: a GPU
-- that waits for a slow one spins, and so is busy for just as long. Of two the faster is the median.
CREATE OR REPLACE FUNCTION store.compare_gpus(gpus jsonb)
RETURNS TABLE (node text, uuid text, own_s double precision, peers_s double precision,
               slowed boolean)
LANGUAGE sql IMMUTABLE AS $$
    WITH working AS (
        SELECT node, uuid, name, clock_mhz, slowed_pct, measured_s * busy_pct / 100 AS busy_s
        FROM jsonb_to_recordset(gpus -> 'devices')
            AS device (node text, uuid text, name text, used boolean, figures jsonb)
        CROSS JOIN jsonb_to_record(figures)
            AS figure (measured_s float8, busy_pct float8, clock_mhz float8, slowed_pct float8)
        WHERE used AND busy_pct >= 50 AND clock_mhz > 0
    )
    SELECT node, uuid, busy_s, busy_s * clock_mhz / median_mhz, coalesce(slowed_pct >= 10, false)
    FROM working
    JOIN (SELECT name, percentile_disc(0.5) WITHIN GROUP (ORDER BY clock_mhz DESC) AS median_mhz
          FROM working
          GROUP BY name
          HAVING count(*) > 1) AS models USING (name)
    WHERE busy_s >= 1
$$;

-- A job's runs, with what the tables lack from `notes`: see ingest/merge/report_notes.c.
CREATE OR REPLACE FUNCTION store.noted_runs(job store.jobs, notes jsonb)
RETURNS TABLE (r store.runs, p store.rank_profiles, note jsonb, threads bigint,
               lost_s double precision)
LANGUAGE sql STABLE AS $$
    SELECT r, p, note, working.threads,
           CASE WHEN note -> 'findings' @> '[{"id": "rank-imbalance"}]'
                     OR note -> 'findings' @> '[{"id": "slow-node"}]'
                     OR (job.complete AND NOT r.forked
                         AND r.imbalance_s > greatest(0.1, 2 * r.noise_s) AND r.noise_s IS NOT NULL)
                THEN r.imbalance_s * working.threads END
    FROM store.runs AS r
    CROSS JOIN LATERAL (SELECT one::store.rank_profiles
                        FROM store.rank_profiles AS one
                        WHERE (stored_id, filed_on, run) = (job.stored_id, job.filed_on, r.run)
                        OFFSET 0) AS ranks (p)
    CROSS JOIN LATERAL (SELECT sum(count) FROM (SELECT unnest((p).threads) AS count) AS one)
        AS working (threads)
    CROSS JOIN LATERAL (SELECT notes #> ARRAY['runs', (r.run - 1)::text]) AS noted (note)
    WHERE (r.stored_id, r.filed_on) = (job.stored_id, job.filed_on)
$$;

CREATE OR REPLACE FUNCTION store.functions_of(r store.runs)
RETURNS SETOF store.function_profiles LANGUAGE sql STABLE AS $$
    SELECT *
    FROM store.function_profiles
    WHERE (stored_id, filed_on, run) = (r.stored_id, r.filed_on, r.run)
$$;

-- Always one row. It is a set, so that it is inlined.
CREATE OR REPLACE FUNCTION store.most_imbalanced(r store.runs)
RETURNS SETOF text[] LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT ARRAY[function, library]
                     FROM store.functions_of(r)
                     WHERE function_group <> 'MPI' AND imbalance_s > 0
                     ORDER BY imbalance_s DESC, place
                     LIMIT 1), '{NULL, NULL}')
$$;

-- A call's time is its function's. What the listed callers leave of it has none.
CREATE OR REPLACE FUNCTION store.calls_of(r store.runs, note jsonb)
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
        FROM (SELECT unnest(callers), unnest(times)) AS one (caller, time_s)
        UNION ALL
        SELECT NULL, f.mean_s - coalesce(listed_s, 0)
        WHERE coalesce(listed_s, 0) < 0.99 * f.mean_s - 0.0001
    ) AS part (caller, mean_s)
$$;

-- The cores that a run holds: those that it keeps busy, and at least one for each rank.
CREATE OR REPLACE FUNCTION store.cores_held(r store.runs)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(r.cpu_s / nullif(r.time_s, 0), r.ranks_reported)
$$;

-- The interpreter has all of its run's time. Each package counts once under its version, and once
-- under null for all its versions.
CREATE OR REPLACE FUNCTION store.packages_of(r store.runs, note jsonb)
RETURNS TABLE (topic store.topic, names text[], amount double precision, extra double precision)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT 'package'::store.topic, ARRAY[language, name, listed_under], store.ms(cpu_s), NULL::float8
    FROM (SELECT *
          FROM jsonb_to_recordset(note -> 'packages')
              AS package (language text, name text, version text, cpu_s float8)
          UNION ALL
          SELECT note #>> '{interpreter, language}', note #>> '{interpreter, language}',
                 note #>> '{interpreter, version}', r.cpu_s) AS used
    CROSS JOIN unnest(ARRAY[coalesce(version, ''), NULL]) AS listed_under
    WHERE name IS NOT NULL;
END
$$;

-- The kinds are those of the question `vectors`. A run that no decoder saw has none.
CREATE OR REPLACE FUNCTION store.vectors_of(r store.runs, note jsonb)
RETURNS TABLE (topic store.topic, names text[], amount double precision, extra double precision)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT 'vector'::store.topic, ARRAY[r.program, kind], store.ms(seconds), NULL::float8
    FROM jsonb_to_record(note -> 'vectors')
        AS v (cpu_bits integer, cpu_s float8, float_scalar_s float8, float_128_s float8,
              float_256_s float8, float_512_s float8)
    CROSS JOIN LATERAL (
        VALUES ('all', v.cpu_s), ('scalar', float_scalar_s), ('128', float_128_s),
               ('256', float_256_s), ('512', float_512_s),
               ('narrow', float_scalar_s + CASE WHEN cpu_bits > 128 THEN float_128_s ELSE 0 END)
    ) AS part (kind, seconds)
    WHERE store.ms(seconds) > 0;
END
$$;

-- The items of one run, but for its imbalance, its libraries and its nodes. Workers have the
-- workload of their script, and are no other size of it.
CREATE OR REPLACE FUNCTION store.elements_of(r store.runs, note jsonb)
RETURNS TABLE (topic store.topic, names text[], amount double precision, extra double precision)
LANGUAGE sql STABLE AS $$
    SELECT 'finding'::store.topic, ARRAY[id], store.ms(saving_core_s), store.ms(r.cpu_s)
    FROM jsonb_to_recordset(note -> 'findings') AS finding (id text, saving_core_s float8)
    UNION ALL
    SELECT 'workload',
           ARRAY[r.program, note ->> 'workload', r.cpu_model, r.threads::text, r.ranks::text],
           store.ms(r.elapsed_s), 1
    WHERE note ->> 'workload' IS NOT NULL AND note -> 'ending' @> '{"kind": "exit", "code": 0}'
      AND r.ranks = r.ranks_reported AND NOT r.forked
    UNION ALL
    SELECT 'call', ARRAY[call, caller, r.program], store.ms(mean_s * store.cores_held(r)), NULL
    FROM store.calls_of(r, note)
    UNION ALL
    SELECT 'function', ARRAY[function, library, function_group], store.ms(all_threads_cpu_s), NULL
    FROM store.functions_of(r)
    WHERE store.ms(all_threads_cpu_s) > 0
    UNION ALL
    SELECT * FROM store.packages_of(r, note) WHERE note -> 'interpreter' <> 'null'
    UNION ALL
    SELECT * FROM store.vectors_of(r, note) WHERE note -> 'vectors' @> '{"has_decoder": true}'
$$;

-- A program's rows of one item add up. It has one imbalance, and one comparison of a node or GPU.
-- A job has a build under one path, so that the jobs of a build's paths add up. `build` is as in
-- analysis/compare/build.h.
CREATE OR REPLACE FUNCTION store.job_elements(job store.jobs, notes jsonb)
RETURNS TABLE (program text, topic store.topic, names text[], amount double precision,
               extra double precision)
LANGUAGE sql STABLE AS $$
    WITH runs AS MATERIALIZED (SELECT * FROM store.noted_runs(job, notes))
    SELECT (r).program, topic, names, amount, extra
    FROM runs
    CROSS JOIN LATERAL store.elements_of(r, note)
    UNION ALL
    SELECT program, 'library', names, amount, NULL
    FROM (SELECT (r).program, store.ms(cpu_s) AS amount,
                 first_value(ARRAY[path, name, build])
                     OVER (PARTITION BY coalesce(build, path) ORDER BY path COLLATE "C") AS names
          FROM runs
          CROSS JOIN jsonb_to_recordset(note -> 'libraries')
              AS library (path text, name text, build_id text, content_id text, cpu_s float8)
          CROSS JOIN LATERAL (SELECT coalesce(build_id, 'content:' || content_id)) AS one (build))
         AS loaded
    UNION ALL
    SELECT program, 'imbalance', (SELECT * FROM store.most_imbalanced(worst)), lost_ms, held_ms
    FROM (SELECT (r).program, (array_agg(r ORDER BY lost_s DESC, (r).run))[1] AS worst,
                 sum(store.ms(lost_s)) AS lost_ms, sum(store.ms((r).elapsed_s * threads)) AS held_ms
          FROM runs
          WHERE lost_s > 0
          GROUP BY (r).program) AS imbalanced
    UNION ALL
    SELECT (r).program, 'node',
           ARRAY[node, job.cluster, min(part)::text,
                 CASE WHEN sum(own_s) > 1.1 * sum(peers_s) THEN 'slow' ELSE '' END],
           store.ms(sum(own_s)), store.ms(sum(peers_s))
    FROM runs
    CROSS JOIN LATERAL store.compare_nodes(p)
    WHERE job.complete AND (r).uses_mpi AND (r).nodes > 1
    GROUP BY (r).program, node
    UNION ALL
    -- One program may always give a GPU the hottest work, so programs are the parts that
    -- store.judge_nodes tells apart. Where the driver itself tells of a fault, each job is one.
    SELECT (r).program, 'node',
           ARRAY[node, job.cluster,
                 (CASE WHEN bool_or(slowed) THEN job.stored_id ELSE hashtext((r).program) END & 7)::text,
                 CASE WHEN sum(own_s) > 1.1 * sum(peers_s) THEN 'slow' ELSE '' END, uuid],
           store.ms(sum(own_s)), store.ms(sum(peers_s))
    FROM runs
    CROSS JOIN LATERAL store.compare_gpus(note -> 'gpus')
    WHERE job.complete AND note -> 'gpus' @> '{"telling": true}'
    GROUP BY (r).program, node, uuid
$$;
