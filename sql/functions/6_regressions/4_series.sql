-- The runs of one series.

-- A series' typical time between each two of its changes. It has no row if there is none.
CREATE OR REPLACE FUNCTION store.levels_of(of_series text)
RETURNS TABLE (from_us bigint, until_us bigint, level_s double precision) LANGUAGE sql STABLE AS $$
    (SELECT 0::bigint, since_us, before_s
     FROM store.changes
     WHERE series = of_series AND lasted
     ORDER BY since_us
     LIMIT 1)
    UNION ALL
    SELECT since_us, lead(since_us) OVER (ORDER BY since_us), after_s
    FROM store.changes
    WHERE series = of_series AND lasted
$$;

CREATE OR REPLACE FUNCTION public.series(s public.selection, most integer, of_series text)
RETURNS TABLE (started_at timestamptz, job_id bigint, stored_id bigint, run integer, user_name text,
               elapsed_s double precision, net_elapsed_s double precision, level_s double precision)
LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
    WITH levels AS MATERIALIZED (
        SELECT * FROM store.levels_of(of_series)
    ),
    of_program AS MATERIALIZED (
        SELECT r.program
        FROM (SELECT * FROM store.series_points WHERE series = of_series LIMIT 1) AS p
        JOIN store.runs AS r USING (stored_id, run)
    ),
    latest AS (
        SELECT p.start_us, j.job_id, p.stored_id, p.run, j.user_name, p.elapsed_s, p.seconds
        FROM store.series_points AS p
        CROSS JOIN LATERAL (SELECT * FROM store.jobs WHERE stored_id = p.stored_id OFFSET 0) AS j
        WHERE p.series = of_series AND store.is_within(s, p.start_us)
          -- Only short cuts, which spare the look at other users' jobs.
          AND store.may_read_some_of(s, p.uid)
          AND (s.user_name IS NULL OR p.uid::text = s.user_name
               OR p.stored_id IN (SELECT stored_id FROM store.jobs WHERE user_name = s.user_name))
          AND store.selects(s, j.cluster, j.partition, j.account, j.uid, j.user_name, s.program)
          AND (s.program IS NULL OR s.program = (TABLE of_program))
        ORDER BY p.start_us DESC
        LIMIT most
    )
    SELECT store.time_of(start_us), job_id, stored_id, run, user_name, elapsed_s, seconds,
           store.rounded(level_s)
    FROM latest
    LEFT JOIN levels ON start_us >= from_us AND (until_us IS NULL OR start_us < until_us)
    ORDER BY start_us, stored_id, run
$$;

REVOKE EXECUTE ON FUNCTION public.series(public.selection, integer, text) FROM PUBLIC;
