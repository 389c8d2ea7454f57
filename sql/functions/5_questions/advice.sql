-- Who would gain most from help, by the findings in their reports.

CREATE OR REPLACE FUNCTION public.advice(s public.selection = public.selection(),
                                         max_rows integer = 20, of_finding text = NULL)
RETURNS TABLE (cluster text, user_name text, uid bigint, program text, finding text,
               gain_core_hours float8, core_hours float8, jobs bigint, last_seen date, examples json)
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
BEGIN
    r.one_program := true; -- in each row
    RETURN QUERY
    SELECT o.cluster, o.user_name, o.uid, o.program,
           (SELECT names[1] FROM store.items WHERE item_id = top.item_id),
           store.hours(gain_ms), store.hours(cpu_ms), jobs, who.last_day, who.examples
    FROM (SELECT item_id, array_agg(owner_id) AS owners, sum(jobs)::bigint AS jobs,
                 sum(amount) AS gain_ms, sum(extra) AS cpu_ms
          FROM store.owner_sums(r, 'finding')
          JOIN store.owners USING (owner_id)
          WHERE item_id = ANY (wanted)
          GROUP BY cluster, uid, program, item_id
          ORDER BY gain_ms DESC, uid, program, item_id
          LIMIT max_rows) AS top
    CROSS JOIN LATERAL store.describe_owners(top.owners) AS o
    CROSS JOIN LATERAL store.users_of(r, ARRAY[top.item_id], top.owners) AS who
    ORDER BY gain_ms DESC, o.uid, o.program, top.item_id;
END
$$;

REVOKE EXECUTE ON FUNCTION public.advice(public.selection, integer, text) FROM PUBLIC;
