
-- The questions about what is lost, and why.

CREATE TYPE store.loss AS (
    owners       integer[],
    item_id      integer,
    lost_ms      double precision,
    held_ms      double precision,
    jobs         bigint,
    examples     json,
    day          date,
    run          integer,
    ranks        integer,
    slowest_rank integer,
    slowest_node text
);

CREATE FUNCTION store.losses_by_run(r store.reach, max_rows integer) RETURNS SETOF store.loss
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT ARRAY[owner_id], item_id, lost_ms, held_ms, 1::bigint, store.examples(ARRAY[stored_id]),
           filed_on, run, ranks, slowest_rank, slowest_node
    FROM (SELECT *
          FROM store.imbalanced_runs
          WHERE store.has_owner(r, owner_id) AND filed_on BETWEEN r.since AND r.until
          ORDER BY lost_ms DESC, stored_id, run
          LIMIT max_rows) AS top;
END
$$;

CREATE FUNCTION store.losses_by_owners(r store.reach, max_rows integer, per text)
RETURNS SETOF store.loss LANGUAGE plpgsql STABLE AS $$
DECLARE
    counting store.reach := r;
BEGIN
    counting.one_program := r.one_program OR per = 'program';
    RETURN QUERY
    WITH by_function AS (
        SELECT CASE per WHEN 'program' THEN program ELSE cluster || '/' || uid END AS whose, item_id,
               array_agg(owner_id) AS owners, sum(jobs) AS jobs, sum(amount) AS lost_ms,
               sum(extra) AS held_ms
        FROM (SELECT owner_id, item_id, sum(jobs) AS jobs, sum(amount) AS amount, sum(extra) AS extra
              FROM store.amounts(counting, 'imbalance')
              GROUP BY owner_id, item_id) AS owned
        JOIN store.owners USING (owner_id)
        GROUP BY whose, item_id
    ),
    top AS (
        SELECT owners, item_id, all_lost_ms, all_held_ms, all_jobs
        FROM (SELECT *, sum(lost_ms) OVER together AS all_lost_ms,
                     sum(held_ms) OVER together AS all_held_ms, sum(jobs) OVER together AS all_jobs,
                     row_number() OVER (together ORDER BY lost_ms DESC, item_id) AS place
              FROM by_function
              WINDOW together AS (PARTITION BY whose)) AS placed
        WHERE place = 1
        ORDER BY all_lost_ms DESC, whose
        LIMIT max_rows
    )
    SELECT owners, item_id, all_lost_ms, all_held_ms, all_jobs::bigint, w.examples, NULL::date,
           NULL::integer, NULL::integer, NULL::integer, NULL::text
    FROM top
    CROSS JOIN LATERAL store.witnesses(r, ARRAY[item_id], owners) AS w;
END
$$;

CREATE FUNCTION public.imbalance(s public.selection = public.selection(), max_rows integer = 20,
                                 per text = 'run')
RETURNS TABLE (program text, cluster text, user_name text, uid bigint, lost_core_hours float8,
               core_hours float8, lost_pct float8, function text, library text, day date,
               run integer, ranks integer, slowest_rank integer, slowest_node text, jobs bigint,
               examples json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
BEGIN
    PERFORM store.check_choice(per, '{run, program, user}');
    RETURN QUERY
    SELECT CASE WHEN per <> 'user' THEN o.program END, CASE WHEN per <> 'program' THEN o.cluster END,
           CASE WHEN per <> 'program' THEN o.user_name END,
           CASE WHEN per <> 'program' THEN o.uid END,
           store.hours(l.lost_ms), store.hours(l.held_ms), store.pct(l.lost_ms, l.held_ms),
           names[1], names[2], l.day, l.run, l.ranks, l.slowest_rank, l.slowest_node, l.jobs,
           l.examples
    FROM (SELECT * FROM store.losses_by_run(r, max_rows) WITH ORDINALITY WHERE per = 'run'
          UNION ALL
          SELECT * FROM store.losses_by_owners(r, max_rows, per) WITH ORDINALITY
          WHERE per <> 'run') AS l
    CROSS JOIN LATERAL (SELECT names FROM store.items WHERE item_id = l.item_id OFFSET 0) AS item
    CROSS JOIN LATERAL store.describe_owners(l.owners) AS o
    ORDER BY l.ordinality;
END
$$;

CREATE FUNCTION public.advice(s public.selection = public.selection(), max_rows integer = 20,
                              of_finding text = NULL)
RETURNS TABLE (cluster text, user_name text, uid bigint, program text, finding text,
               gain_core_hours float8, core_hours float8, jobs bigint, last_seen date, examples json)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
    wanted integer[] := ARRAY(SELECT item_id
                              FROM store.items
                              WHERE topic = 'finding'
                                AND (coalesce(of_finding, '') = '' OR names[1] = of_finding));
BEGIN
    r.one_program := true; -- in each row
    RETURN QUERY
    SELECT o.cluster, o.user_name, o.uid, o.program,
           (SELECT names[1] FROM store.items WHERE item_id = top.item_id),
           store.hours(gain_ms), store.hours(cpu_ms), jobs, w.last_day, w.examples
    FROM (SELECT item_id, array_agg(owner_id) AS owners, sum(jobs)::bigint AS jobs,
                 sum(amount) AS gain_ms, sum(extra) AS cpu_ms
          FROM (SELECT owner_id, item_id, sum(jobs) AS jobs, sum(amount) AS amount,
                       sum(extra) AS extra
                FROM store.amounts(r, 'finding')
                GROUP BY owner_id, item_id) AS owned
          JOIN store.owners USING (owner_id)
          WHERE item_id = ANY (wanted)
          GROUP BY cluster, uid, program, item_id
          ORDER BY gain_ms DESC, uid, program, item_id
          LIMIT max_rows) AS top
    CROSS JOIN LATERAL store.describe_owners(top.owners) AS o
    CROSS JOIN LATERAL store.witnesses(r, ARRAY[top.item_id], top.owners) AS w
    ORDER BY gain_ms DESC, o.uid, o.program, top.item_id;
END
$$;

-- A node is to blame only if it is also slow without the part of a run in which it was so most often.
-- `blame` is null with too few comparisons.
CREATE FUNCTION store.judge_nodes(r store.reach)
RETURNS TABLE (cluster text, node text, own_ms float8, peers_ms float8, comparisons bigint,
               slow_comparisons bigint, slow_items integer[], blame integer)
LANGUAGE plpgsql STABLE SET enable_sort = off SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH parts AS (
        SELECT names[2] AS cluster, names[1] AS node, sum(amount) AS own_ms, sum(extra) AS peers_ms,
               sum(jobs) AS compared, coalesce(sum(jobs) FILTER (WHERE names[4] = 'slow'), 0) AS slow,
               min(item_id) FILTER (WHERE names[4] = 'slow') AS slow_item
        FROM (SELECT item_id, sum(jobs)::float8 AS jobs, sum(amount) AS amount, sum(extra) AS extra
              FROM store.amounts(r, 'node')
              GROUP BY item_id) AS summed
        JOIN store.items USING (item_id)
        WHERE topic = 'node'
        GROUP BY names[2], names[1], names[3]
    ),
    whole AS (
        SELECT cluster, node, sum(own_ms) AS own_ms, sum(peers_ms) AS peers_ms,
               sum(compared) AS compared, sum(slow) AS slow, max(ARRAY[slow, compared]) AS usual,
               array_agg(slow_item) FILTER (WHERE slow > 0) AS slow_items
        FROM parts
        GROUP BY cluster, node
    )
    SELECT cluster, node, own_ms, peers_ms, compared::bigint, slow::bigint, slow_items,
           CASE WHEN compared < 5 THEN NULL
                WHEN slow <= 0.5 * compared THEN 0
                WHEN slow < greatest(5, 0.75 * compared) THEN 1
                WHEN slow - usual[1] < greatest(2, 0.75 * (compared - usual[2])) THEN 1
                ELSE 2 END
    FROM whole;
END
$$;

CREATE FUNCTION public.nodes(s public.selection = public.selection(), max_rows integer = 20)
RETURNS TABLE (cluster text, node text, verdict text, ratio float8, recent_ratio float8,
               comparisons bigint, slow_comparisons bigint, core_hours float8, programs bigint,
               users bigint, examples json)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s);
    lately store.reach := store.narrow(r, (SELECT max(period) FROM store.daily_totals(r)) - 13, NULL);
BEGIN
    RETURN QUERY
    SELECT cluster, node, coalesce(('{fine, unclear, slow}'::text[])[blame + 1], 'unknown'),
           round(ratio * 1e4) / 1e4, round(recent_ratio * 1e4) / 1e4, comparisons, slow_comparisons,
           store.hours(own_ms), w.programs, w.users, w.examples
    FROM (SELECT cluster, node, greatest(whole.blame, recent.blame) AS blame,
                 whole.own_ms / whole.peers_ms AS ratio,
                 recent.own_ms / recent.peers_ms AS recent_ratio, whole.comparisons,
                 whole.slow_comparisons, whole.own_ms, whole.slow_items
          FROM store.judge_nodes(r) AS whole
          LEFT JOIN store.judge_nodes(lately) AS recent USING (cluster, node)
          ORDER BY greatest(whole.blame, recent.blame, 0) DESC, ratio DESC, cluster, node
          LIMIT max_rows) AS top
    CROSS JOIN LATERAL store.witnesses(r, coalesce(slow_items, '{}')) AS w
    ORDER BY coalesce(blame, 0) DESC, top.ratio DESC, cluster, node;
END
$$;

CREATE FUNCTION public.scaling(s public.selection = public.selection(), max_rows integer = 20)
RETURNS TABLE (place bigint, program text, workload text, threads integer, cpu_model text,
               ranks integer, runs bigint, elapsed_s float8, core_hours float8, speedup float8,
               efficiency_pct float8, scales boolean, jobs bigint, examples json)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    RETURN QUERY
    WITH sizes AS (
        SELECT family, item_id, sum(jobs) AS jobs, sum(extra) AS runs,
               sum(amount) / sum(extra) AS elapsed_ms, sum(amount) * cores AS core_ms
        FROM store.amounts(r, 'workload')
        JOIN store.items USING (item_id)
        WHERE family IS NOT NULL AND amount > 0
        GROUP BY family, item_id, cores
    ),
    top AS (
        SELECT family, row_number() OVER (ORDER BY sum(core_ms) DESC, family) AS place
        FROM sizes
        GROUP BY family
        HAVING count(*) > 1
        ORDER BY place
        LIMIT max_rows
    ),
    curves AS (
        SELECT *, first_value(elapsed_ms) OVER curve / elapsed_ms AS speedup,
               first_value(elapsed_ms * ranks) OVER curve / (elapsed_ms * ranks) AS efficiency
        FROM top
        JOIN sizes USING (family)
        CROSS JOIN LATERAL (SELECT names, names[5]::integer AS ranks
                            FROM store.items WHERE item_id = sizes.item_id OFFSET 0) AS item
        WINDOW curve AS (PARTITION BY place ORDER BY ranks)
    )
    SELECT place, names[1], names[2], names[4]::integer, names[3], ranks, runs::bigint,
           round(elapsed_ms * 10) / 1e4, store.hours(core_ms), round(speedup * 1e4) / 1e4,
           store.pct(efficiency, 1), min(efficiency) OVER (PARTITION BY place ORDER BY ranks) >= 0.7,
           jobs, w.examples
    FROM curves
    LEFT JOIN store.witnesses_of_each(r, 'workload', ARRAY(SELECT item_id FROM curves)) AS w
        USING (item_id)
    ORDER BY place, ranks;
END
$$;
