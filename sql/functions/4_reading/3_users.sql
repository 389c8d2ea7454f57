-- Who had an item, when, and in which jobs.

-- The days of that year which are in the reach.
CREATE OR REPLACE FUNCTION store.days_of(r store.reach, year integer)
RETURNS bit LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (~B'0'::bit(366) << CASE WHEN year = r.first_year
                                    THEN date_part('doy', r.since)::integer - 1 ELSE 0 END)
           & (~B'0'::bit(366) >> CASE WHEN year = r.last_year
                                      THEN 366 - date_part('doy', r.until)::integer ELSE 0 END);
END
$$;

-- An occurrence's days, less those outside the reach. The planner works out both masks.
CREATE OR REPLACE FUNCTION store.days_within(r store.reach, year integer, days bit)
RETURNS bit LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE year WHEN r.first_year THEN days & store.days_of(r, r.first_year)
                     WHEN r.last_year THEN days & store.days_of(r, r.last_year)
                     ELSE days END
$$;

CREATE OR REPLACE FUNCTION store.last_day(year integer, days bit)
RETURNS date LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT make_date(year, 1, 1) + (366 - position(B'1' IN days))
$$;

CREATE OR REPLACE FUNCTION store.first_day(year integer, days bit)
RETURNS date LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT make_date(year, 1, 1) + (366 - length(rtrim(days::text, '0')))
$$;

-- Those with a day in the reach. They still have their other days too.
CREATE OR REPLACE FUNCTION store.occurrences_in(r store.reach, its_items integer[])
RETURNS TABLE (item_id integer, owner_id integer, uid bigint, program_hash bigint, year integer,
               days bit)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT item_id, owner_id, uid, program_hash, year, days
    FROM store.occurrences
    WHERE item_id = ANY (its_items) AND year BETWEEN r.first_year AND r.last_year
      AND store.has_owner_unweighed(r, owner_id) AND (r.places IS NULL OR place_id = ANY (r.places))
      AND store.days_within(r, year, days) <> B'0'::bit(366)
$$;

-- Up to three of these jobs, of those that are still stored.
CREATE OR REPLACE FUNCTION store.examples(ids bigint[])
RETURNS json LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT coalesce(json_agg(job), '[]')
            FROM (SELECT job_id AS id, stored_id, cluster, array_job_id, array_task_id
                  FROM store.jobs
                  WHERE stored_id = ANY (ids)
                  ORDER BY filed_on DESC, stored_id DESC
                  LIMIT 3) AS job);
END
$$;

CREATE TYPE store.user_count AS (
    item_id   integer,
    programs  bigint,
    users     bigint,
    first_day date,
    last_day  date
);

CREATE OR REPLACE FUNCTION store.count_users_of_places(r store.reach, its_items integer[])
RETURNS SETOF store.user_count LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN QUERY
    SELECT item, counted.*
    FROM unnest(its_items) AS item
    CROSS JOIN LATERAL (
        WITH used AS (SELECT * FROM store.place_occurrences
                      WHERE item_id = item AND place_id = ANY (r.places))
        SELECT (SELECT count(*) FROM (SELECT DISTINCT unnest(programs) FROM used) AS program),
               (SELECT count(*) FROM (SELECT DISTINCT unnest(uids) FROM used) AS uid),
               min(store.first_day(year, days)), max(store.last_day(year, days))
        FROM used) AS counted;
END
$$;

CREATE TYPE store.year_users AS (
    uids     bigint[],
    programs bigint[]
);

-- A row for each item, or one for all together. Grouping hashes, where count(DISTINCT) would sort.
-- A common item's rows lie all over the table, so it pays to have workers fetch them.
CREATE OR REPLACE FUNCTION store.count_users(r store.reach, its_items integer[],
                                             together boolean = false)
RETURNS SETOF store.user_count LANGUAGE plpgsql STABLE
SET enable_sort = off SET parallel_tuple_cost = 0.001 AS $$
BEGIN
    RETURN QUERY
    SELECT item,
           (SELECT count(*) FROM (SELECT DISTINCT unnest(programs) FROM unnest(years)) AS program),
           (SELECT count(*) FROM (SELECT DISTINCT unnest(uids) FROM unnest(years)) AS uid),
           first_day, last_day
    FROM (SELECT item, array_agg(ROW(uids, programs)::store.year_users) AS years,
                 min(store.first_day(year, days)) AS first_day,
                 max(store.last_day(year, days)) AS last_day
          FROM (SELECT CASE WHEN together THEN 0 ELSE item_id END AS item, year,
                       array_agg(uid) AS uids, array_agg(program_hash) AS programs,
                       store.days_within(r, year, bit_or(days)) AS days
                FROM store.occurrences_in(r, its_items)
                GROUP BY item, year) AS yearly
          GROUP BY item) AS seen;
END
$$;

-- The latest jobs of up to three owners who had any of these items on that day.
CREATE OR REPLACE FUNCTION store.examples_until(r store.reach, its_items integer[], day date)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    place integer := 366 - date_part('doy', day);
    latest integer[];
BEGIN
    latest := ARRAY(SELECT owner_id
                    FROM store.occurrences
                    WHERE item_id = ANY (its_items) AND year = store.year_of(day)
                      AND get_bit(days, place) = 1 AND store.has_owner_unweighed(r, owner_id)
                      AND (r.places IS NULL OR place_id = ANY (r.places))
                    LIMIT 3);
    RETURN store.examples(ARRAY(
        SELECT stored_id
        FROM unnest(latest) AS owner
        CROSS JOIN LATERAL (SELECT stored_id
                            FROM store.facts
                            WHERE owner_id = owner AND filed_on BETWEEN r.since AND day
                              AND items && its_items
                            ORDER BY filed_on DESC, stored_id DESC
                            LIMIT 4 - cardinality(latest)) AS fact));
END
$$;

-- Of any of these items. With `its_owners`, which the reach must have, only those count.
CREATE OR REPLACE FUNCTION store.users_of(r store.reach, its_items integer[],
                                          its_owners integer[] = NULL, OUT programs bigint,
                                          OUT users bigint, OUT last_day date, OUT examples json)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $$
BEGIN
    r.owners := coalesce(its_owners, r.owners);
    SELECT coalesce(max(t.programs), 0), coalesce(max(t.users), 0), max(t.last_day)
    INTO programs, users, last_day
    FROM store.count_users(r, its_items, together => true) AS t;
    examples := store.examples_until(r, its_items, last_day);
END
$$;

CREATE OR REPLACE FUNCTION store.users_of_each(r store.reach, its_topic store.topic,
                                               its_items integer[])
RETURNS TABLE (item_id integer, programs bigint, users bigint, first_day date, last_day date,
               examples json)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $$
DECLARE
    by_place boolean := r.ever AND NOT r.by_owner AND its_topic >= 'call';
BEGIN
    RETURN QUERY
    SELECT t.*, store.examples_until(r, ARRAY[t.item_id], t.last_day)
    FROM (SELECT * FROM store.count_users_of_places(r, its_items) WHERE by_place
          UNION ALL
          SELECT * FROM store.count_users(r, its_items) WHERE NOT by_place) AS t;
END
$$;

-- Of a user's names, the latest that a node could look up.
CREATE OR REPLACE FUNCTION store.describe_owners(its_owners integer[], OUT cluster text,
                                                 OUT user_name text, OUT uid bigint,
                                                 OUT program text)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    SELECT o.cluster, nullif(o.user_name, ''), o.uid, o.program
    INTO cluster, user_name, uid, program
    FROM store.owners AS o
    WHERE owner_id = ANY (its_owners)
    ORDER BY o.user_name = '', owner_id DESC
    LIMIT 1;
END
$$;
