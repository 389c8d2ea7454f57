-- Who would gain most from help, by the findings in their reports.

CREATE OR REPLACE FUNCTION public.advice(s public.selection = public.selection(),
                                         max_rows integer = 20, of_finding text = NULL,
                                         order_by text = 'cores')
RETURNS TABLE (cluster text, user_name text, uid bigint, program text, finding text,
               gain_core_hours float8, core_hours float8, jobs bigint, last_seen date, examples json,
               gain_gpu_hours float8, gpu_hours float8, gpu_used_hours float8, gpu_lost_hours float8)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
    wanted integer[] := ARRAY(SELECT item_id
                              FROM store.items
                              WHERE topic = 'finding'
                                AND (coalesce(of_finding, '') = '' OR names[1] = of_finding));
    by_gpus boolean := store.is_ordered_by_gpus(order_by);
BEGIN
    r.one_program := true; -- in each row
    RETURN QUERY
    WITH gpus AS (
        SELECT owner_id, item_id, held_ms, busy_ms, idle_ms, gain_ms AS gpu_gain_ms
        FROM store.gpu_sums(r)
        JOIN store.items ON topic = 'finding' AND names[1] = finding
    )
    SELECT o.cluster, o.user_name, o.uid, o.program,
           (SELECT names[1] FROM store.items WHERE item_id = top.item_id),
           store.hours(gain_ms), store.hours(cpu_ms), jobs, who.last_day, who.examples,
           store.hours(gpu_gain_ms), store.hours(held_ms), store.hours(busy_ms), store.hours(idle_ms)
    FROM (SELECT item_id, array_agg(owner_id) AS owners, sum(jobs)::bigint AS jobs,
                 sum(amount) AS gain_ms, sum(extra) AS cpu_ms, sum(gpu_gain_ms) AS gpu_gain_ms,
                 sum(held_ms) AS held_ms, sum(busy_ms) AS busy_ms, sum(idle_ms) AS idle_ms,
                 CASE WHEN by_gpus THEN sum(gpu_gain_ms) ELSE sum(amount) END AS size_ms
          FROM store.owner_sums(r, 'finding')
          JOIN store.owners USING (owner_id)
          LEFT JOIN gpus USING (owner_id, item_id)
          WHERE item_id = ANY (wanted) AND (NOT by_gpus OR gpu_gain_ms IS NOT NULL)
          GROUP BY cluster, uid, program, item_id
          ORDER BY size_ms DESC, uid, program, item_id
          LIMIT max_rows) AS top
    CROSS JOIN LATERAL store.describe_owners(top.owners) AS o
    CROSS JOIN LATERAL store.users_of(r, ARRAY[top.item_id], top.owners) AS who
    ORDER BY size_ms DESC, o.uid, o.program, top.item_id;
END
$$;

REVOKE EXECUTE ON FUNCTION public.advice(public.selection, integer, text, text) FROM PUBLIC;
