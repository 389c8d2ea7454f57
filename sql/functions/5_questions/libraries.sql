-- Builds of libraries and programs, by the CPU time in their own code.

CREATE TYPE store.build AS (
    items  integer[], -- one for each of its paths, the most used first
    jobs   bigint,
    amount double precision
);

-- Paths are folded here and not in the rollups, so that nobody is shown another user's.
CREATE OR REPLACE FUNCTION store.largest_builds(r store.reach, max_rows integer, of_library text)
RETURNS SETOF store.build LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT array_agg(item_id ORDER BY amount DESC, item_id), sum(jobs)::bigint, sum(amount)
    FROM store.item_sums(r, 'library')
    JOIN store.items USING (item_id)
    WHERE topic = 'library' AND (coalesce(of_library, '') = '' OR names[2] = of_library)
    GROUP BY coalesce(names[3], ' ' || item_id) COLLATE "C"
    ORDER BY sum(amount) DESC, min(item_id)
    LIMIT max_rows;
END
$$;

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
    all_ms double precision := (store.time_in(r)).cpu_ms;
    tops store.build[] := ARRAY(SELECT store.largest_builds(r, max_rows, of_library));
    of_one_path integer[] := ARRAY(SELECT items[1] FROM unnest(tops) WHERE cardinality(items) = 1);
BEGIN
    RETURN QUERY
    SELECT item.names[2], item.names[1], item.names[3], store.hours(top.amount),
           store.pct(top.amount, all_ms), top.jobs, who.programs, who.users, who.first_day,
           who.last_day, who.examples
    FROM unnest(tops) WITH ORDINALITY AS top
    CROSS JOIN LATERAL (SELECT names FROM store.items WHERE item_id = top.items[1] OFFSET 0) AS item
    LEFT JOIN (SELECT * FROM store.users_of_each(r, 'library', of_one_path)
               UNION ALL
               SELECT several.items[1], counted.programs, counted.users, counted.first_day,
                      counted.last_day, store.examples_until(r, several.items, counted.last_day)
               FROM (SELECT * FROM unnest(tops) WHERE cardinality(items) > 1) AS several
               CROSS JOIN store.count_users(r, several.items, together => true) AS counted) AS who
        ON who.item_id = top.items[1]
    ORDER BY top.ordinality;
END
$$;

REVOKE EXECUTE ON FUNCTION public.libraries(public.selection, integer, text) FROM PUBLIC;
