-- The questions about changes, one by one and by their common cause.

CREATE OR REPLACE FUNCTION store.time_of(us bigint)
RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT to_timestamp(us / 1e6)
$$;

CREATE OR REPLACE FUNCTION store.is_within(s public.selection, us bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (s.since IS NULL OR (store.time_of(us) AT TIME ZONE 'UTC')::date >= s.since)
       AND (s.until IS NULL OR (store.time_of(us) AT TIME ZONE 'UTC')::date <= s.until)
$$;

CREATE OR REPLACE FUNCTION store.state_of(c store.changes)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN c.direction < 0 THEN 'improvement'
                WHEN c.gone_us IS NOT NULL THEN 'gone'
                WHEN c.acknowledged_at IS NOT NULL THEN 'acknowledged'
                ELSE 'open' END
$$;

CREATE OR REPLACE FUNCTION store.rounded(figure double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT floor(figure * 1e4 + 0.5) / 1e4
$$;

-- Staff see a change whole. Others see it as the runs of their own that it hit show it.
CREATE OR REPLACE FUNCTION public.regressions(s public.selection = public.selection(),
                                              most integer = NULL, in_state text = 'open',
                                              of_series text = NULL)
RETURNS TABLE (id bigint, series text, state text, since timestamptz, gone_at timestamptz,
               cluster text, program text, workload text, ranks integer, threads integer,
               nodes integer, before_s double precision, after_s double precision,
               change_pct double precision, change_low_pct double precision,
               change_high_pct double precision, function text, library text,
               function_before_s double precision, function_after_s double precision,
               changed jsonb, cause text, users jsonb, runs bigint, jobs bigint,
               extra_core_hours double precision,
               job_before bigint, stored_before bigint, run_before integer,
               job_after bigint, stored_after bigint, run_after integer,
               acknowledged_by text, acknowledged_at timestamptz, note text)
LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
    WITH seen AS (
        SELECT c.id, sum(h.runs)::bigint AS runs, sum(h.jobs)::bigint AS jobs,
               CASE WHEN store.reads_every_user(s) THEN c.since_us
                    ELSE min(h.first_us) END AS since_us,
               jsonb_agg(DISTINCT coalesce(nullif(h.user_name, ''), h.uid::text)) AS users,
               store.reads_every_user(s) OR bool_or(h.sees_function) AS sees_function,
               store.reads_every_user(s) OR bool_or(h.sees_library) AS sees_library,
               (array_agg(h ORDER BY h.stored_before IS NULL, h.runs DESC, h.stored_after))[1] AS hit,
               sum(h.runs)::double precision * (c.after_s - c.before_s) * c.ranks * c.threads / 3600
                   AS extra_core_hours
        FROM store.changes AS c
        JOIN store.change_hits AS h USING (id)
        WHERE CASE in_state
                  WHEN 'new' THEN store.state_of(c) = 'open'
                                  AND store.is_within(s, (1e6 * extract(epoch FROM c.listed_at))::bigint)
                  ELSE in_state IN ('all', store.state_of(c)) AND store.is_within(s, c.since_us) END
          AND (of_series IS NULL OR c.series = of_series)
          AND store.selects(s, c.cluster, h.partition, h.account, h.uid, h.user_name, c.program)
        GROUP BY c.id
        ORDER BY abs(sum(h.runs) * (c.after_s - c.before_s) * c.ranks * c.threads) DESC, c.id
        LIMIT most
    )
    SELECT c.id, c.series, store.state_of(c), store.time_of(seen.since_us),
           store.time_of(CASE WHEN store.reads_every_user(s) OR c.gone_us IS NULL THEN c.gone_us
                              ELSE greatest(c.gone_us - c.gone_us % 3600000000, seen.since_us) END),
           c.cluster, c.program, c.workload, c.ranks, c.threads, c.nodes,
           store.rounded(c.before_s), store.rounded(c.after_s),
           store.rounded(100 * (c.after_s / c.before_s - 1)),
           store.rounded(c.low_pct), store.rounded(c.high_pct),
           CASE WHEN sees_function THEN c.function END,
           CASE WHEN sees_function AND sees_library THEN c.library END,
           CASE WHEN sees_function THEN store.rounded(c.function_before_s) END,
           CASE WHEN sees_function THEN store.rounded(c.function_after_s) END,
           shown.changed,
           (shown.changed -> 0 ->> 'kind') || coalesce(' ' || (shown.changed -> 0 ->> 'name'), ''),
           seen.users, seen.runs, seen.jobs, round(seen.extra_core_hours::numeric, 6)::float8,
           (hit).job_before, (hit).stored_before, (hit).run_before,
           (hit).job_after, (hit).stored_after, (hit).run_after,
           CASE WHEN store.reads_every_user(s) THEN c.acknowledged_by END,
           CASE WHEN store.reads_every_user(s) THEN c.acknowledged_at END,
           CASE WHEN store.reads_every_user(s) THEN c.note END
    FROM seen
    JOIN store.changes AS c USING (id)
    CROSS JOIN LATERAL (SELECT CASE WHEN store.reads_every_user(s) THEN c.changed
                                    ELSE (hit).changed END) AS shown (changed)
    ORDER BY abs(seen.extra_core_hours) DESC, c.id
$$;

REVOKE EXECUTE ON FUNCTION public.regressions(public.selection, integer, text, text) FROM PUBLIC;

-- It takes two series to show a common cause, and three to make something of a common date.
CREATE OR REPLACE FUNCTION public.site_events(s public.selection = public.selection(),
                                              most integer = NULL, in_state text = 'open')
RETURNS TABLE (kind text, name text, after text, cause text, cluster text, since timestamptz,
               function text, library text, series bigint, programs jsonb, users jsonb, runs bigint,
               extra_core_hours double precision, change_pct double precision, regressions jsonb)
LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
    WITH events AS (
        SELECT common.kind, common.name, common.after, r.cluster, min(r.since) AS since,
               (array_agg(r.function ORDER BY abs(r.extra_core_hours) DESC, r.id))[1] AS function,
               (array_agg(r.library ORDER BY abs(r.extra_core_hours) DESC, r.id))[1] AS library,
               count(DISTINCT r.series) AS series, jsonb_agg(DISTINCT r.program) AS programs,
               jsonb_agg(r.users) AS users, sum(r.runs)::bigint AS runs,
               sum(r.extra_core_hours::numeric)::float8 AS extra_core_hours,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY r.change_pct) AS change_pct,
               jsonb_agg(r.id ORDER BY r.id) AS regressions
        FROM public.regressions(s, NULL, in_state) AS r
        CROSS JOIN LATERAL (
            SELECT coalesce(r.changed -> 0 ->> 'kind', 'date') AS kind,
                   CASE WHEN r.cause IS NULL THEN to_char(r.since AT TIME ZONE 'UTC', 'YYYY-MM-DD')
                        ELSE r.changed -> 0 ->> 'name' END AS name,
                   r.changed -> 0 ->> 'after' AS after) AS common
        GROUP BY common.kind, common.name, common.after, r.cluster, r.state = 'improvement'
        HAVING count(DISTINCT r.series) >= CASE common.kind WHEN 'date' THEN 3 ELSE 2 END
    )
    SELECT e.kind, e.name, e.after, e.kind || coalesce(' ' || e.name, ''), e.cluster, e.since,
           e.function, e.library, e.series, e.programs,
           (SELECT jsonb_agg(DISTINCT one) FROM jsonb_path_query(e.users, '$[*][*]') AS one),
           e.runs, e.extra_core_hours, store.rounded(e.change_pct), e.regressions
    FROM events AS e
    ORDER BY abs(e.extra_core_hours) DESC, e.regressions
    LIMIT most
$$;

REVOKE EXECUTE ON FUNCTION public.site_events(public.selection, integer, text) FROM PUBLIC;
