-- The programs that use the machine.

CREATE OR REPLACE FUNCTION public.programs(s public.selection = public.selection(),
                                           max_rows integer = 20, order_by text = 'cores')
RETURNS TABLE (program text, jobs bigint, runs bigint, users bigint, core_hours float8,
               share_pct float8, held_core_hours float8, compute_pct float8, mpi_pct float8,
               io_pct float8, idle_pct float8, imbalance_core_hours float8,
               unused_core_hours float8, gain_core_hours float8, examples json,
               gpu_hours float8, gpu_used_hours float8, gpu_lost_hours float8)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
    by_gpus boolean := store.is_ordered_by_gpus(order_by);
BEGIN
    RETURN QUERY
    WITH owned AS (
        SELECT owner_id, max(example) AS example, sum(jobs) AS jobs, sum(runs) AS runs,
               sum(cpu_ms) AS cpu_ms, sum(compute_ms) AS compute_ms, sum(mpi_ms) AS mpi_ms,
               sum(io_ms) AS io_ms, sum(idle_ms) AS idle_ms, sum(imbalance_ms) AS imbalance_ms,
               sum(unused_ms) AS unused_ms, sum(gain_ms) AS gain_ms
        FROM store.totals
        WHERE store.has_owner(r, owner_id) AND store.has_period(r, span, period) AND jobs > 0
        GROUP BY owner_id
    ),
    gpus AS (
        SELECT owner_id, held_ms AS gpu_held_ms, busy_ms AS gpu_busy_ms, idle_ms AS gpu_idle_ms
        FROM store.gpu_sums(r)
        WHERE finding = ''
    ),
    summed AS (
        SELECT program, sum(jobs) AS jobs, sum(runs) AS runs, count(DISTINCT uid) AS users,
               sum(cpu_ms) AS cpu_ms, sum(sum(cpu_ms)) OVER () AS all_ms,
               sum(compute_ms + mpi_ms + io_ms + idle_ms) AS held_ms,
               sum(compute_ms) AS compute_ms, sum(mpi_ms) AS mpi_ms, sum(io_ms) AS io_ms,
               sum(idle_ms) AS idle_ms, sum(imbalance_ms) AS imbalance_ms,
               sum(unused_ms) AS unused_ms, sum(gain_ms) AS gain_ms,
               (array_agg(example ORDER BY example DESC NULLS LAST))[:3] AS ids,
               sum(gpu_held_ms) AS gpu_held_ms, sum(gpu_busy_ms) AS gpu_busy_ms,
               sum(gpu_idle_ms) AS gpu_idle_ms
        FROM owned
        JOIN store.owners USING (owner_id)
        LEFT JOIN gpus USING (owner_id)
        WHERE program IS NOT NULL
        GROUP BY program
    ),
    top AS (
        SELECT *, CASE WHEN by_gpus THEN gpu_held_ms ELSE cpu_ms END AS size_ms
        FROM summed
        WHERE NOT by_gpus OR gpu_held_ms > 0
        ORDER BY size_ms DESC, program
        LIMIT max_rows
    )
    SELECT program, jobs::bigint, runs::bigint, users, store.hours(cpu_ms),
           store.pct(cpu_ms, all_ms), store.hours(held_ms), store.pct(compute_ms, held_ms),
           store.pct(mpi_ms, held_ms), store.pct(io_ms, held_ms), store.pct(idle_ms, held_ms),
           store.hours(imbalance_ms), store.hours(unused_ms), store.hours(gain_ms),
           store.examples(ids), store.hours(gpu_held_ms), store.hours(gpu_busy_ms),
           store.hours(gpu_idle_ms)
    FROM top
    ORDER BY size_ms DESC, program;
END
$$;

REVOKE EXECUTE ON FUNCTION public.programs(public.selection, integer, text) FROM PUBLIC;
