-- Interpreters and their installed packages, by CPU time. An item's names are the language, the
-- package and its version: '' if that is unknown, and null in the sum over all versions.

CREATE OR REPLACE FUNCTION store.largest_packages(r store.reach, max_rows integer, of_package text,
                                                  by_version boolean)
RETURNS SETOF store.ranked LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT item_id, names, jobs, amount
    FROM store.item_sums(r, 'package')
    JOIN store.items USING (item_id)
    WHERE topic = 'package' AND (names[3] IS NOT NULL) = by_version
      AND (coalesce(of_package, '') = '' OR lower(names[2]) = lower(of_package))
    ORDER BY amount DESC, item_id
    LIMIT max_rows;
END
$$;

CREATE OR REPLACE FUNCTION public.packages(s public.selection = public.selection(),
                                           max_rows integer = 20, per text = 'version',
                                           of_package text = NULL)
RETURNS TABLE (language text, package text, version text, cluster text, user_name text, uid bigint,
               core_hours float8, share_pct float8, jobs bigint, users bigint, first_used date,
               last_used date, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
    all_ms double precision := (store.time_in(r)).cpu_ms;
    tops store.ranked[] :=
        ARRAY(SELECT store.largest_packages(r, max_rows, of_package, per <> 'package'));
    its_items integer[] := ARRAY(SELECT item_id FROM unnest(tops));
BEGIN
    PERFORM store.check_choice(per, '{version, package, user}');
    IF per = 'user' THEN
        RETURN QUERY
        SELECT top.names[1], top.names[2], nullif(top.names[3], ''), o.cluster, o.user_name, o.uid,
               store.hours(u.amount), store.pct(u.amount, all_ms), u.jobs, u.users, NULL::date,
               NULL::date, u.examples
        FROM store.usage_by_owners(r, 'package', its_items, max_rows, per) AS u
        JOIN unnest(tops) AS top USING (item_id)
        CROSS JOIN LATERAL store.describe_owners(u.owners) AS o
        ORDER BY u.amount DESC, u.item_id, o.uid;
    ELSE
        RETURN QUERY
        SELECT top.names[1], top.names[2], nullif(top.names[3], ''), NULL::text, NULL::text,
               NULL::bigint, store.hours(top.amount), store.pct(top.amount, all_ms), top.jobs,
               who.users, who.first_day, who.last_day, who.examples
        FROM unnest(tops) AS top
        LEFT JOIN store.users_of_each(r, 'package', its_items) AS who USING (item_id)
        ORDER BY top.amount DESC, top.item_id;
    END IF;
END
$$;

REVOKE EXECUTE ON FUNCTION public.packages(public.selection, integer, text, text) FROM PUBLIC;
