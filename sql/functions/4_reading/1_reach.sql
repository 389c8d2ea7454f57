-- Which sums answer a selection. The functions in SQL are inlined where they are called, and a reach
-- is a constant there, so each question is planned for the branches that it needs.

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

CREATE OR REPLACE FUNCTION store.narrow(r store.reach, since date, until date,
                                        by_months boolean = true)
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

CREATE OR REPLACE FUNCTION store.reach_of(s public.selection, by_owner boolean = false)
RETURNS store.reach LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach;
BEGIN
    r.since := '1970-01-01';
    r.until := '9999-12-31';
    r := store.narrow(r, least(coalesce(s.since, r.since), r.until),
                      greatest(coalesce(s.until, r.until), r.since));
    r.ever := s.since IS NULL AND s.until IS NULL;
    r.one_program := s.program IS NOT NULL;
    r.by_owner := by_owner OR NOT store.reads_every_user(s)
                  OR num_nonnulls(s.account, s.user_name, s.program) > 0;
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

CREATE OR REPLACE FUNCTION store.has_owner(r store.reach, owner_id integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT r.owners IS NULL OR owner_id = ANY (r.owners)
$$;

CREATE OR REPLACE FUNCTION store.has_month(r store.reach, month date)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT month >= r.first_month AND month < r.end_month
$$;

-- A day of the reach that is in none of its whole months.
CREATE OR REPLACE FUNCTION store.has_odd_day(r store.reach, day date)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (r.since < r.first_month AND day >= r.since AND day < r.first_month)
        OR (r.end_month <= r.until AND day >= r.end_month AND day <= r.until)
$$;

-- The sums for which this holds cover the reach's days, each once.
CREATE OR REPLACE FUNCTION store.has_period(r store.reach, span store.span, period date)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN r.ever THEN span = 'ever'
                ELSE (span = 'month' AND store.has_month(r, period))
                     OR (span = 'day' AND store.has_odd_day(r, period)) END
$$;
