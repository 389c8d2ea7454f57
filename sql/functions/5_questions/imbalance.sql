-- Where ranks that wait for a slower one cost the most.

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

CREATE OR REPLACE FUNCTION store.losses_by_run(r store.reach, max_rows integer)
RETURNS SETOF store.loss LANGUAGE plpgsql STABLE AS $$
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

CREATE OR REPLACE FUNCTION store.losses_by_owners(r store.reach, max_rows integer, per text)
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
        FROM store.owner_sums(counting, 'imbalance')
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
    SELECT owners, item_id, all_lost_ms, all_held_ms, all_jobs::bigint, who.examples, NULL::date,
           NULL::integer, NULL::integer, NULL::integer, NULL::text
    FROM top
    CROSS JOIN LATERAL store.users_of(r, ARRAY[item_id], owners) AS who;
END
$$;

CREATE OR REPLACE FUNCTION public.imbalance(s public.selection = public.selection(),
                                            max_rows integer = 20, per text = 'run')
RETURNS TABLE (program text, cluster text, user_name text, uid bigint, lost_core_hours float8,
               core_hours float8, lost_pct float8, function text, library text, day date,
               run integer, ranks integer, slowest_rank integer, slowest_node text, jobs bigint,
               examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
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

REVOKE EXECUTE ON FUNCTION public.imbalance(public.selection, integer, text) FROM PUBLIC;
