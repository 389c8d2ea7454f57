-- The functions with the most CPU time, and how their shares have moved.

CREATE OR REPLACE FUNCTION store.trends(r store.reach, its_items integer[])
RETURNS TABLE (item_id integer, trend json, trend_pct double precision)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    days date[];
    daily_ms double precision[];
    step store.span;
    first_period date;
    stored_periods date[];
BEGIN
    SELECT array_agg(period), array_agg(cpu_ms),
           CASE WHEN max(period) - min(period) < 31 THEN 'day' ELSE 'month' END
    INTO days, daily_ms, step
    FROM (SELECT day AS period, sum(cpu_ms) AS cpu_ms FROM store.daily_times(r) GROUP BY day) AS daily
    WHERE cpu_ms > 0;
    SELECT min(period) INTO first_period
    FROM (SELECT DISTINCT store.period_of(step, day) AS period
          FROM unnest(days) AS day
          ORDER BY period DESC
          LIMIT CASE step WHEN 'month' THEN 12 END) AS latest;
    r := store.narrow(r, first_period, NULL, by_months => step = 'month');
    r := CASE step WHEN 'month' THEN store.round_months(r) ELSE r END;
    stored_periods := store.periods_of(r);

    RETURN QUERY
    WITH periods AS (
        SELECT store.period_of(step, day) AS period, sum(cpu_ms) AS cpu_ms,
               ntile(2) OVER (ORDER BY store.period_of(step, day)) AS half
        FROM unnest(days, daily_ms) AS daily (day, cpu_ms)
        WHERE day >= first_period
        GROUP BY 1
    ),
    spent AS (
        SELECT item_id, store.period_of(step, period) AS period, sum(amount) AS amount
        FROM (SELECT item_id, period, sum(amount) AS amount
              FROM store.amounts(r, 'function')
              WHERE item_id = ANY (its_items) AND (r.by_owner OR period = ANY (stored_periods))
              GROUP BY item_id, period) AS unrounded
        GROUP BY 1, 2
    ),
    points AS (
        SELECT item_id, period, half, cpu_ms, coalesce(amount, 0) AS amount
        FROM (unnest(its_items) AS item_id CROSS JOIN periods)
        FULL JOIN spent USING (item_id, period) -- which cannot be planned as a nested loop
        WHERE coalesce(cpu_ms, 0) > 0
    )
    SELECT item_id,
           json_agg(json_build_object('period', period, 'share_pct', store.pct(amount, cpu_ms))
                    ORDER BY period),
           store.pct(sum(amount) FILTER (WHERE half = 2) / sum(cpu_ms) FILTER (WHERE half = 2)
                     - sum(amount) FILTER (WHERE half = 1) / sum(cpu_ms) FILTER (WHERE half = 1), 1)
    FROM points
    GROUP BY item_id;
END
$$;

CREATE OR REPLACE FUNCTION public.hotspots(s public.selection = public.selection(),
                                           max_rows integer = 20, of_library text = NULL)
RETURNS TABLE (function text, library text, function_group text, core_hours float8,
               share_pct float8, jobs bigint, programs bigint, users bigint, trend_pct float8,
               trend json, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
    all_ms double precision := (store.time_in(r)).cpu_ms;
    tops store.ranked[] := ARRAY(SELECT store.largest(r, 'function', max_rows, of_library));
    its_items integer[] := ARRAY(SELECT item_id FROM unnest(tops));
BEGIN
    RETURN QUERY
    SELECT top.names[1], top.names[2], top.names[3], store.hours(top.amount),
           store.pct(top.amount, all_ms), top.jobs, who.programs, who.users, t.trend_pct,
           coalesce(t.trend, '[]'), who.examples
    FROM unnest(tops) AS top
    LEFT JOIN store.trends(r, its_items) AS t USING (item_id)
    LEFT JOIN store.users_of_each(r, 'function', its_items) AS who USING (item_id)
    ORDER BY top.amount DESC, top.item_id;
END
$$;

REVOKE EXECUTE ON FUNCTION public.hotspots(public.selection, integer, text) FROM PUBLIC;
