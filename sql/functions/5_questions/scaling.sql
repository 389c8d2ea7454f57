-- The time of each workload that ran at several rank counts.

CREATE OR REPLACE FUNCTION public.scaling(s public.selection = public.selection(),
                                          max_rows integer = 20)
RETURNS TABLE (place bigint, program text, workload text, threads integer, cpu_model text,
               ranks integer, runs bigint, elapsed_s float8, core_hours float8, speedup float8,
               efficiency_pct float8, scales boolean, jobs bigint, examples json)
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
    WITH sizes AS (
        SELECT family, item_id, sum(jobs) AS jobs, sum(extra) AS runs,
               sum(amount) / sum(extra) AS elapsed_ms, sum(amount) * cores AS core_ms
        FROM store.amounts(store.round_months(r), 'workload')
        JOIN store.items USING (item_id)
        WHERE family IS NOT NULL
        GROUP BY family, item_id, cores
        HAVING sum(amount) > 0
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
           jobs, who.examples
    FROM curves
    LEFT JOIN store.users_of_each(r, 'workload', ARRAY(SELECT item_id FROM curves)) AS who
        USING (item_id)
    ORDER BY place, ranks;
END
$$;

REVOKE EXECUTE ON FUNCTION public.scaling(public.selection, integer) FROM PUBLIC;
