-- What each user could save in all. A run counts with its largest finding, since findings overlap.

CREATE OR REPLACE FUNCTION public.savings(s public.selection = public.selection(),
                                          max_rows integer = 20)
RETURNS TABLE (cluster text, user_name text, uid bigint, gain_core_hours float8, core_hours float8,
               jobs bigint, programs bigint, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
BEGIN
    RETURN QUERY
    WITH owned AS (
        SELECT owner_id, max(example) AS example, sum(gain_ms) AS gain_ms, sum(cpu_ms) AS cpu_ms,
               sum(CASE WHEN r.one_program THEN jobs ELSE first_jobs END) AS jobs
        FROM store.totals
        WHERE store.has_owner(r, owner_id) AND store.has_period(r, span, period) AND jobs > 0
        GROUP BY owner_id
    ),
    top AS (
        SELECT array_agg(owner_id) AS owners, sum(gain_ms) AS gain_ms, sum(cpu_ms) AS cpu_ms,
               sum(jobs)::bigint AS jobs, count(DISTINCT program) AS programs,
               (array_agg(example ORDER BY gain_ms DESC) FILTER (WHERE gain_ms > 0))[:3] AS ids
        FROM owned
        JOIN store.owners USING (owner_id)
        WHERE uid IS NOT NULL
        GROUP BY cluster, uid
        HAVING sum(gain_ms) > 0
        ORDER BY gain_ms DESC, uid, cluster
        LIMIT max_rows
    )
    SELECT o.cluster, o.user_name, o.uid, store.hours(gain_ms), store.hours(cpu_ms), jobs, programs,
           store.examples(ids)
    FROM top
    CROSS JOIN LATERAL store.describe_owners(top.owners) AS o
    ORDER BY gain_ms DESC, o.uid, o.cluster;
END
$$;

REVOKE EXECUTE ON FUNCTION public.savings(public.selection, integer) FROM PUBLIC;
