-- How far the data can be trusted.

CREATE OR REPLACE FUNCTION public.quality(s public.selection = public.selection(),
                                          max_rows integer = 20, per text = 'week')
RETURNS TABLE (period date, jobs bigint, core_hours float8, incomplete_jobs bigint, ranks bigint,
               ranks_missing bigint, samples float8, samples_dropped_pct float8,
               stacks_cut_pct float8, unnamed_pct float8, overhead_pct float8, examples json)
LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
    SELECT period, jobs::bigint, store.hours(cpu_ms), incomplete::bigint, ranks::bigint,
           ranks_missing::bigint, samples, store.pct(samples_dropped, samples),
           store.pct(stacks_cut, samples), store.pct(unnamed_ms, cpu_ms),
           store.pct(overhead_ms, measured_ms), store.examples(ARRAY[example])
    FROM store.by_period(s, max_rows, per)
    ORDER BY period
$$;

REVOKE EXECUTE ON FUNCTION public.quality(public.selection, integer, text) FROM PUBLIC;
