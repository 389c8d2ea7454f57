
-- What the questions share. The functions in SQL are inlined where they are called, and a reach is
-- a constant there (see store.publish), so each question is planned for the branches that it needs.

-- A selection in the tables' own terms.
CREATE TYPE store.reach AS (
    by_owner    boolean,   -- else the sums of whole places answer it
    owners      integer[], -- null for all
    places      integer[],
    one_program boolean,
    since       date,
    until       date,
    ever        boolean,   -- the sums for all time answer it
    first_month date,      -- whole months run from here to before end_month
    end_month   date
);

CREATE FUNCTION store.narrow(r store.reach, since date, until date, by_months boolean = true)
RETURNS store.reach LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    r.since := greatest(r.since, since);
    r.until := least(r.until, until);
    r.ever := false;
    r.first_month := store.month_of(r.since - 1) + interval '1 month';
    r.end_month := store.month_of(r.until + 1);
    IF NOT by_months OR r.first_month >= r.end_month THEN
        r.first_month := r.until + 1;
        r.end_month := r.until + 1;
    END IF;
    RETURN r;
END
$$;

CREATE FUNCTION store.reach_of(s public.selection, by_owner boolean = false) RETURNS store.reach
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach;
BEGIN
    r.since := '1970-01-01';
    r.until := '9999-12-31';
    r := store.narrow(r, least(coalesce(s.since, r.since), r.until),
                      greatest(coalesce(s.until, r.until), r.since));
    r.ever := s.since IS NULL AND s.until IS NULL;
    r.one_program := s.program IS NOT NULL;
    r.by_owner := by_owner OR num_nonnulls(s.scope_uid, s.account, s.user_name, s.program) > 0;
    IF r.by_owner THEN
        SELECT CASE WHEN NOT coalesce(bool_and(selected), false)
                    THEN coalesce(array_agg(owner_id) FILTER (WHERE selected), '{}') END
        INTO r.owners
        FROM (SELECT owner_id, store.selects(s, cluster, partition, account, uid, user_name, program)
                               IS TRUE AS selected
              FROM store.owners
              WHERE uid IS NOT NULL) AS owner;
    ELSE
        r.places := ARRAY(SELECT owner_id
                          FROM store.owners
                          WHERE uid IS NULL
                            AND store.selects(s, cluster, partition, NULL, NULL, NULL, NULL));
    END IF;
    RETURN r;
END
$$;

CREATE FUNCTION store.has_owner(r store.reach, owner_id integer) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN r.owners IS NULL OR owner_id = ANY (r.owners);

CREATE FUNCTION store.has_month(r store.reach, month date) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN month >= r.first_month AND month < r.end_month;

-- A day of the reach that is in none of its whole months.
CREATE FUNCTION store.has_odd_day(r store.reach, day date) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (r.since < r.first_month AND day >= r.since AND day < r.first_month)
    OR (r.end_month <= r.until AND day >= r.end_month AND day <= r.until);

-- The sums for which this holds cover the reach's days, each once.
CREATE FUNCTION store.has_period(r store.reach, span store.span, period date) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN r.ever THEN span = 'ever'
            ELSE (span = 'month' AND store.has_month(r, period))
                 OR (span = 'day' AND store.has_odd_day(r, period)) END;

CREATE FUNCTION store.hours(ms double precision) RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN round(ms / 3.6e6 * 1e8) / 1e8;

CREATE FUNCTION store.pct(part double precision, whole double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE
RETURN round(part / nullif(whole, 0) * 1e6) / 1e4;

CREATE FUNCTION store.daily_totals(r store.reach) RETURNS SETOF store.totals
LANGUAGE sql STABLE AS $$
    SELECT *
    FROM store.totals
    WHERE span = 'day' AND period BETWEEN r.since AND r.until AND jobs > 0
      AND owner_id = ANY (CASE WHEN NOT r.by_owner THEN r.places
                               ELSE coalesce(r.owners, ARRAY(SELECT owner_id FROM store.owners
                                                             WHERE uid IS NULL)) END)
$$;

CREATE FUNCTION store.cpu_ms(r store.reach) RETURNS double precision LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF r.owners IS NULL THEN
        RETURN (SELECT sum(cpu_ms) FROM store.daily_totals(r));
    END IF;
    RETURN (SELECT sum(cpu_ms)
            FROM store.totals
            WHERE owner_id = ANY (r.owners) AND store.has_period(r, span, period));
END
$$;

-- Sums that together cover a reach. `owner_id` is null in those of whole places.
CREATE FUNCTION store.amounts(r store.reach, its_topic store.topic)
RETURNS TABLE (period date, owner_id integer, item_id integer, jobs integer,
               amount double precision, extra double precision)
LANGUAGE sql STABLE AS $$
    SELECT period, NULL::integer, item_id, jobs, amount, extra
    FROM store.place_amounts
    WHERE NOT r.by_owner AND topic = its_topic AND place_id = ANY (r.places)
      AND store.has_period(r, span, period) AND jobs > 0
    UNION ALL
    SELECT month, owner_id, unnest(items),
           unnest(CASE WHEN r.one_program THEN jobs ELSE first_jobs END), unnest(amounts),
           unnest(extras)
    FROM store.owner_amounts
    WHERE r.by_owner AND topic = its_topic AND store.has_owner(r, owner_id)
      AND CASE WHEN r.ever AND its_topic <= 'imbalance' THEN month = '-infinity'
               ELSE store.has_month(r, month) END
    UNION ALL
    SELECT filed_on, owner_id, item_id,
           (r.one_program OR repeats IS NULL OR item_id <> ALL (repeats))::integer, amount, extra
    FROM (SELECT filed_on, owner_id, repeats,
                 unnest(store.part_of(items, starts, its_topic)) AS item_id,
                 unnest(store.part_of(amounts, starts, its_topic)) AS amount,
                 unnest(store.part_of(extras, starts, its_topic)) AS extra
          FROM store.facts
          WHERE r.by_owner AND store.has_owner(r, owner_id)
            AND store.has_odd_day(r, filed_on)) AS element
$$;
