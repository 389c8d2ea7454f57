-- Who is behind a function or a library.

-- The sums of one owner's item. Finding it in each array is much quicker than unnesting them.
CREATE OR REPLACE FUNCTION store.owned_amounts(r store.reach, its_topic store.topic, owner integer,
                                               item integer)
RETURNS TABLE (jobs integer, amount double precision) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN r.one_program THEN jobs[place] ELSE first_jobs[place] END, amounts[place]
    FROM (SELECT jobs, first_jobs, amounts, array_position(items, item) AS place
          FROM store.owner_amounts
          WHERE owner_id = owner AND topic = its_topic AND store.has_month(r, month)
          OFFSET 0) AS whole_month
    WHERE place > 0
    UNION ALL
    SELECT (r.one_program OR repeats IS NULL OR item <> ALL (repeats))::integer, amounts[place]
    FROM (VALUES (r.since, r.first_month - 1), (r.end_month, r.until)) AS odd (since, until)
    CROSS JOIN LATERAL (SELECT repeats, amounts, array_position(items, item) AS place
                        FROM store.facts
                        WHERE owner_id = owner AND filed_on BETWEEN odd.since AND odd.until
                        OFFSET 0) AS fact
    WHERE odd.since <= odd.until AND place > 0
$$;

-- The same for all owners of a few items, for which one pass through the sums is quicker.
CREATE OR REPLACE FUNCTION store.scanned_amounts(r store.reach, its_topic store.topic,
                                                 its_items integer[])
RETURNS TABLE (owner_id integer, item_id integer, jobs integer, amount double precision)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT owner_id, item, jobs[place], amounts[place]
    FROM (SELECT owner_id, unnest(its_items) AS item, array_position(items, unnest(its_items)) AS place,
                 CASE WHEN r.one_program THEN jobs ELSE first_jobs END AS jobs, amounts
          FROM store.owner_amounts
          WHERE topic = its_topic AND store.has_month(r, month) AND store.has_owner(r, owner_id)
         ) AS whole_month
    WHERE place > 0
    UNION ALL
    SELECT owner_id, item, sign * (r.one_program OR repeats IS NULL OR item <> ALL (repeats))::integer,
           sign * amounts[place]
    FROM (SELECT owner_id, unnest(its_items) AS item, array_position(items, unnest(its_items)) AS place,
                 store.sign_of(r, filed_on) AS sign, repeats, amounts
          FROM store.facts
          WHERE store.has_odd_day(r, filed_on) AND store.has_owner(r, owner_id)) AS fact
    WHERE place > 0
$$;

-- The same from the sums of whole programs, on the clusters of the reach's places. One of a program's
-- owners stands for all.
CREATE OR REPLACE FUNCTION store.program_amounts(r store.reach, its_topic store.topic,
                                                 its_items integer[])
RETURNS TABLE (owner_id integer, item_id integer, jobs bigint, amount double precision)
LANGUAGE sql STABLE AS $$
    SELECT min(owner_id), item, sum(jobs), sum(amount)
    FROM (SELECT cluster, program, owner_id, item, sign * jobs[place] AS jobs,
                 sign * amounts[place] AS amount
          FROM (SELECT cluster, program, min(owner_id) AS owner_id
                FROM store.owners
                WHERE place_id = ANY (r.places)
                GROUP BY cluster, program) AS named
          CROSS JOIN LATERAL (
              SELECT unnest(its_items) AS item, array_position(items, unnest(its_items)) AS place,
                     sign, jobs, amounts
              FROM store.amounts_of_group(r, its_topic, store.group_key(cluster, true, program))
          ) AS summed
          WHERE place > 0
          UNION ALL
          SELECT cluster, program, owner_id, item, sign, sign * amounts[array_position(items, item)]
          FROM store.group_backlog
          JOIN unnest(its_items) AS item ON item = ANY (items)
          CROSS JOIN LATERAL (SELECT cluster, program, place_id FROM store.owners
                              WHERE owner_id = group_backlog.owner_id OFFSET 0) AS owner
          WHERE filed_on BETWEEN r.since AND r.until AND place_id = ANY (r.places)) AS part
    GROUP BY cluster, program, item
    HAVING sum(jobs) > 0
$$;

-- Whether thousands of the reach's owners had the items in its years, which an index alone tells.
CREATE OR REPLACE FUNCTION store.are_common(r store.reach, its_items integer[])
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM store.occurrences
                   WHERE item_id = ANY (its_items) AND year BETWEEN r.first_year AND r.last_year
                     AND store.has_owner_unweighed(r, owner_id)
                   OFFSET 2000);
END
$$;

CREATE TYPE store.owned_item AS (
    owner_id integer,
    item_id  integer,
    jobs     bigint,
    amount   double precision
);

-- If they are to be summed `by_program`, one owner may have the sums of the program's others.
CREATE OR REPLACE FUNCTION store.owned_items(r store.reach, its_topic store.topic, its_items integer[],
                                             by_program boolean)
RETURNS SETOF store.owned_item LANGUAGE plpgsql STABLE ROWS 10000 AS $$
DECLARE
    scanned store.reach;
BEGIN
    r.one_program := r.one_program OR by_program;
    scanned := store.round_months(r);
    IF NOT r.by_owner THEN
        scanned.owners := (SELECT CASE WHEN NOT bool_and(place_id = ANY (r.places))
                                       THEN array_agg(owner_id) FILTER (WHERE place_id = ANY (r.places))
                                  END
                           FROM store.owners
                           WHERE uid IS NOT NULL);
    END IF;
    IF cardinality(its_items) > 8 OR NOT store.are_common(scanned, its_items) THEN
        RETURN QUERY
        SELECT seen.owner_id, seen.item_id, owned.*
        FROM (SELECT DISTINCT item_id, owner_id FROM store.occurrences_in(r, its_items)) AS seen
        CROSS JOIN LATERAL (
            SELECT sum(jobs), sum(amount)
            FROM store.owned_amounts(r, its_topic, seen.owner_id, seen.item_id)) AS owned;
    ELSIF by_program AND store.is_summed_by_group(its_topic) AND store.has_whole_clusters(r) THEN
        RETURN QUERY SELECT * FROM store.program_amounts(scanned, its_topic, its_items);
    ELSE
        RETURN QUERY
        SELECT owner_id, item_id, sum(jobs), sum(amount)
        FROM store.scanned_amounts(scanned, its_topic, its_items)
        GROUP BY owner_id, item_id
        HAVING sum(jobs) > 0 OR sum(amount) > 0;
    END IF;
END
$$;

CREATE TYPE store.usage AS (
    item_id  integer,
    owners   integer[],
    day      date,
    amount   double precision,
    jobs     bigint,
    users    bigint,
    examples json
);

-- A build has one row whatever its paths, with the path that was used most. Nothing is sorted or
-- counted until the largest rows are known.
CREATE OR REPLACE FUNCTION store.usage_by_owners(r store.reach, its_topic store.topic,
                                                 its_items integer[], max_rows integer, per text)
RETURNS SETOF store.usage LANGUAGE plpgsql STABLE AS $$
DECLARE
    by_program boolean := per = 'program';
BEGIN
    RETURN QUERY
    WITH builds AS MATERIALIZED (
        SELECT item_id, coalesce(CASE its_topic WHEN 'library' THEN names[3] END, ' ' || item_id) AS what
        FROM store.items
        WHERE item_id = ANY (its_items)
    ),
    top AS (
        SELECT CASE WHEN by_program THEN program END AS its_program, array_agg(owner_id) AS owners,
               array_agg(item_id) AS items, array_agg(amount) AS amounts, sum(amount) AS amount,
               sum(jobs)::bigint AS jobs
        FROM store.owned_items(r, its_topic, its_items, by_program)
        JOIN store.owners USING (owner_id)
        LEFT JOIN builds USING (item_id)
        GROUP BY what, its_program, CASE WHEN NOT by_program THEN cluster END,
                 CASE WHEN NOT by_program THEN uid END
        ORDER BY amount DESC, min(item_id), min(owner_id)
        LIMIT max_rows
    ),
    programs AS (
        SELECT program AS its_program, array_agg(owner_id) AS all_owners
        FROM store.owners
        WHERE by_program AND store.has_owner(r, owner_id) AND (r.by_owner OR place_id = ANY (r.places))
        GROUP BY program
    )
    SELECT paths[1], owners, NULL::date, amount, jobs, who.users, who.examples
    FROM top
    LEFT JOIN programs USING (its_program)
    CROSS JOIN LATERAL (SELECT ARRAY(SELECT item FROM unnest(items, amounts) AS one (item, ms)
                                     GROUP BY item
                                     ORDER BY sum(ms) DESC, item)
                        OFFSET 0) AS used (paths)
    CROSS JOIN LATERAL store.users_of(r, paths, coalesce(all_owners, owners)) AS who;
END
$$;

-- The newest jobs belong to the owners that were seen last.
CREATE OR REPLACE FUNCTION store.usage_by_job(r store.reach, its_items integer[], max_rows integer)
RETURNS SETOF store.usage LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT item_id, ARRAY[owner_id], filed_on, amount, 1::bigint, 1::bigint,
           store.examples(ARRAY[stored_id])
    FROM (SELECT item_id, owner_id, fact.*
          FROM (SELECT item_id, owner_id,
                       max(store.last_day(year, store.days_within(r, year, days))) AS last_day
                FROM store.occurrences_in(r, its_items)
                GROUP BY item_id, owner_id
                ORDER BY last_day DESC
                FETCH FIRST (coalesce(max_rows, 2147483647)) ROWS WITH TIES) AS seen
          CROSS JOIN LATERAL (
              SELECT stored_id, filed_on, amounts[array_position(items, seen.item_id)] AS amount
              FROM store.facts
              WHERE owner_id = seen.owner_id AND filed_on BETWEEN r.since AND seen.last_day
                AND seen.item_id = ANY (items)
              ORDER BY filed_on DESC, stored_id DESC
              LIMIT max_rows) AS fact
          ORDER BY filed_on DESC, stored_id DESC, amount DESC
          LIMIT max_rows) AS newest;
END
$$;

CREATE OR REPLACE FUNCTION public.usage(s public.selection = public.selection(),
                                        max_rows integer = 20, per text = 'program',
                                        of_function text = NULL, of_library text = NULL,
                                        of_build text = NULL)
RETURNS TABLE (function text, library text, path text, build_id text, cluster text, user_name text,
               uid bigint, program text, day date, core_hours float8, jobs bigint, users bigint,
               examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
DECLARE
    r store.reach := store.reach_of(s);
    its_topic store.topic := CASE WHEN of_function <> '' THEN 'function' ELSE 'library' END;
    wanted integer[] := ARRAY(
        SELECT item_id
        FROM store.items
        WHERE topic = its_topic
          AND CASE its_topic
              WHEN 'function' THEN names[1] = of_function
                                   AND (coalesce(of_library, '') = '' OR names[2] = of_library)
              ELSE names[2] = of_library AND (coalesce(of_build, '') = '' OR names[3] = of_build) END);
BEGIN
    PERFORM store.check_choice(per, '{program, user, job}');
    RETURN QUERY
    SELECT CASE its_topic WHEN 'function' THEN names[1] END, names[2],
           CASE its_topic WHEN 'library' THEN names[1] END,
           CASE its_topic WHEN 'library' THEN names[3] END,
           CASE WHEN per <> 'program' THEN o.cluster END,
           CASE WHEN per <> 'program' THEN o.user_name END,
           CASE WHEN per <> 'program' THEN o.uid END, CASE WHEN per <> 'user' THEN o.program END,
           u.day, store.hours(u.amount), u.jobs, u.users, u.examples
    FROM (SELECT *, NULL::bigint AS place
          FROM store.usage_by_owners(r, its_topic, wanted, max_rows, per)
          WHERE per <> 'job'
          UNION ALL
          SELECT * FROM store.usage_by_job(r, wanted, max_rows) WITH ORDINALITY
          WHERE per = 'job') AS u
    CROSS JOIN LATERAL (SELECT names FROM store.items WHERE item_id = u.item_id OFFSET 0) AS item
    CROSS JOIN LATERAL store.describe_owners(u.owners) AS o
    ORDER BY u.place, u.amount DESC, u.item_id, o.program, o.uid;
END
$$;

REVOKE EXECUTE ON FUNCTION public.usage(public.selection, integer, text, text, text, text)
FROM PUBLIC;
