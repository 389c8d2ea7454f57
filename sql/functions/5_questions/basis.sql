-- The days, jobs and core-hours that an answer rests on.

CREATE OR REPLACE FUNCTION public.basis(s public.selection = public.selection())
RETURNS TABLE (since date, until date, jobs bigint, core_hours double precision)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    RETURN QUERY
    SELECT min(t.day), max(t.day), coalesce(sum(t.jobs), 0)::bigint,
           store.hours(coalesce(sum(t.cpu_ms), 0))
    FROM store.daily_times(r) AS t;
END
$$;

REVOKE EXECUTE ON FUNCTION public.basis(public.selection) FROM PUBLIC;
