-- Builds of libraries and programs, by the CPU time in their own code.

CREATE OR REPLACE FUNCTION public.libraries(s public.selection = public.selection(),
                                            max_rows integer = 20, of_library text = NULL)
RETURNS TABLE (library text, path text, build_id text, core_hours float8, share_pct float8,
               jobs bigint, programs bigint, users bigint, first_used date, last_used date,
               examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
    all_ms double precision := store.cpu_ms(r);
    tops store.ranked[] := ARRAY(SELECT store.largest(r, 'library', max_rows, of_library));
    its_items integer[] := ARRAY(SELECT item_id FROM unnest(tops));
BEGIN
    RETURN QUERY
    SELECT top.names[2], top.names[1], top.names[3], store.hours(top.amount),
           store.pct(top.amount, all_ms), top.jobs, who.programs, who.users, who.first_day,
           who.last_day, who.examples
    FROM unnest(tops) AS top
    LEFT JOIN store.users_of_each(r, 'library', its_items) AS who USING (item_id)
    ORDER BY top.amount DESC, top.item_id;
END
$$;

REVOKE EXECUTE ON FUNCTION public.libraries(public.selection, integer, text) FROM PUBLIC;
