-- Where the core-hours went over time, and where they were lost.

CREATE OR REPLACE FUNCTION public.overview(s public.selection = public.selection(),
                                           max_rows integer = 20, per text = 'week')
RETURNS TABLE (period date, jobs bigint, runs bigint, core_hours float8, held_core_hours float8,
               compute_pct float8, mpi_pct float8, io_pct float8, idle_pct float8,
               imbalance_core_hours float8, unused_core_hours float8, gain_core_hours float8,
               examples json, gpu_hours float8, gpu_used_hours float8, gpu_lost_hours float8)
LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
    SELECT period, jobs::bigint, runs::bigint, store.hours(cpu_ms), store.hours(held_ms),
           store.pct(compute_ms, held_ms), store.pct(mpi_ms, held_ms), store.pct(io_ms, held_ms),
           store.pct(idle_ms, held_ms), store.hours(imbalance_ms), store.hours(unused_ms),
           store.hours(gain_ms), store.examples(ARRAY[example]), store.hours(gpu_held_ms),
           store.hours(gpu_busy_ms), store.hours(gpu_idle_ms)
    FROM store.by_period(s, max_rows, per)
    CROSS JOIN LATERAL (SELECT compute_ms + mpi_ms + io_ms + idle_ms) AS parts (held_ms)
    LEFT JOIN store.gpus_by_period(s, per) ON first_day = period OR first_day IS NULL
    ORDER BY period
$$;

REVOKE EXECUTE ON FUNCTION public.overview(public.selection, integer, text) FROM PUBLIC;
