-- The MPI calls that take the most time, with their callers. Ranks may sleep in a call, so its
-- share is of the time held, as in a report, and not of the CPU time.

CREATE OR REPLACE FUNCTION public.mpi(s public.selection = public.selection(),
                                      max_rows integer = 20)
RETURNS TABLE (program text, call text, caller text, core_hours float8, share_pct float8,
               jobs bigint, users bigint, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
    all_ms double precision := (store.time_in(r)).held_ms;
    tops store.ranked[] := ARRAY(SELECT store.largest(r, 'call', max_rows));
    its_items integer[] := ARRAY(SELECT item_id FROM unnest(tops));
BEGIN
    RETURN QUERY
    SELECT top.names[3], top.names[1], top.names[2], store.hours(top.amount),
           store.pct(top.amount, all_ms), top.jobs, who.users, who.examples
    FROM unnest(tops) AS top
    LEFT JOIN store.users_of_each(r, 'call', its_items) AS who USING (item_id)
    ORDER BY top.amount DESC, top.item_id;
END
$$;

REVOKE EXECUTE ON FUNCTION public.mpi(public.selection, integer) FROM PUBLIC;
