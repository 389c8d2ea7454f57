-- The programs that leave the vector units idle. An item's names are the program and a kind of its
-- CPU time: all of it, the floating-point code of one width, or that which is narrow.

CREATE OR REPLACE FUNCTION public.vectors(s public.selection = public.selection(),
                                          max_rows integer = 20)
RETURNS TABLE (program text, narrow_core_hours float8, core_hours float8, scalar_pct float8,
               bits_128_pct float8, bits_256_pct float8, bits_512_pct float8, jobs bigint,
               users bigint, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    RETURN QUERY
    WITH top AS MATERIALIZED (
        SELECT names[1] AS program,
               min(item_id) FILTER (WHERE names[2] = 'all') AS item_id,
               sum(jobs) FILTER (WHERE names[2] = 'all') AS jobs,
               sum(amount) FILTER (WHERE names[2] = 'all') AS all_ms,
               coalesce(sum(amount) FILTER (WHERE names[2] = 'narrow'), 0) AS narrow_ms,
               coalesce(sum(amount) FILTER (WHERE names[2] = 'scalar'), 0) AS scalar_ms,
               coalesce(sum(amount) FILTER (WHERE names[2] = '128'), 0) AS bits_128_ms,
               coalesce(sum(amount) FILTER (WHERE names[2] = '256'), 0) AS bits_256_ms,
               coalesce(sum(amount) FILTER (WHERE names[2] = '512'), 0) AS bits_512_ms
        FROM (SELECT item_id, sum(jobs) AS jobs, sum(amount) AS amount
              FROM store.amounts(r, 'vector')
              GROUP BY item_id) AS used
        JOIN store.items USING (item_id)
        GROUP BY names[1]
        HAVING bool_or(names[2] <> 'all')
        ORDER BY narrow_ms DESC, all_ms DESC, program
        LIMIT max_rows
    )
    SELECT top.program, store.hours(narrow_ms), store.hours(all_ms), store.pct(scalar_ms, all_ms),
           store.pct(bits_128_ms, all_ms), store.pct(bits_256_ms, all_ms),
           store.pct(bits_512_ms, all_ms), top.jobs::bigint, who.users, who.examples
    FROM top
    LEFT JOIN store.users_of_each(r, 'vector', ARRAY(SELECT item_id FROM top)) AS who USING (item_id)
    ORDER BY narrow_ms DESC, all_ms DESC, top.program;
END
$$;

REVOKE EXECUTE ON FUNCTION public.vectors(public.selection, integer) FROM PUBLIC;
