-- Which sums answer a selection. The functions in SQL are inlined where they are called, and a reach
-- is a constant there, so each question is planned for the branches that it needs. PostgreSQL shares
-- a large scan between processes only if every function of its statement is marked PARALLEL.

-- A selection in the tables' own terms.
CREATE TYPE store.reach AS (
    by_owner    boolean,   -- else the sums of whole places answer it
    owners      integer[], -- null for all
    places      integer[],
    groups      bytea[],   -- if the owners are all those of some groups
    one_program boolean,
    since       date,
    until       date,
    ever        boolean,   -- the sums for all time answer it
    first_month date,      -- whole months run from here to before end_month
    end_month   date,
    first_year  integer,
    last_year   integer
);

CREATE OR REPLACE FUNCTION store.narrow(r store.reach, since date, until date,
                                        by_months boolean = true)
RETURNS store.reach LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    r.until := least(r.until, until);
    r.since := least(greatest(r.since, since), r.until + 1);
    r.ever := false;
    r.first_year := store.year_of(r.since);
    r.last_year := store.year_of(r.until);
    r.first_month := store.month_of(r.since - 1) + interval '1 month';
    r.end_month := store.month_of(r.until + 1);
    IF NOT by_months OR r.first_month >= r.end_month THEN
        r.first_month := r.until + 1;
        r.end_month := r.until + 1;
    END IF;
    RETURN r;
END
$$;

-- Moves the whole months' ends to the nearest ends of months, so that at most half of a month is read
-- by days. Where that adds days, store.amounts gives them again with the opposite sign, and a caller
-- must pass over what adds up to nothing.
CREATE OR REPLACE FUNCTION store.round_months(r store.reach)
RETURNS store.reach LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    first_month date := store.month_of(r.since + 15);
    end_month date := store.month_of(r.until + 16);
BEGIN
    IF first_month < end_month THEN
        r.first_month := first_month;
        r.end_month := end_month;
    END IF;
    RETURN r;
END
$$;

-- The groups of the selection's program, or else of its account. It is null unless all of their
-- owners are selected, so a group's sums tell nobody of a job that they may not read.
CREATE OR REPLACE FUNCTION store.whole_groups(s public.selection)
RETURNS bytea[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT array_agg(store.group_key(cluster, s.program IS NOT NULL,
                                             coalesce(s.program, s.account)))
            FROM (SELECT cluster, bool_and(selected) AS is_whole
                  FROM (SELECT cluster,
                               store.selects(s, cluster, partition, account, uid, user_name, program)
                                   IS TRUE AS selected
                        FROM store.owners
                        WHERE program = s.program OR (s.program IS NULL AND account = s.account)
                       ) AS member
                  GROUP BY cluster
                  HAVING bool_or(selected)) AS touched
            HAVING bool_and(is_whole));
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
        IF NOT by_owner AND num_nonnulls(s.account, s.program) > 0 THEN
            r.groups := store.whole_groups(s);
        END IF;
    ELSE
        r.places := ARRAY(SELECT owner_id
                          FROM store.owners
                          WHERE uid IS NULL
                            AND store.selects(s, cluster, partition, NULL, NULL, NULL, NULL));
    END IF;
    RETURN r;
END
$$;

CREATE OR REPLACE FUNCTION store.reads_groups(r store.reach, topic store.topic)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT r.groups IS NOT NULL AND store.is_summed_by_group(topic)
$$;

-- Whether a reach has all places of each cluster that it has any of.
CREATE OR REPLACE FUNCTION store.has_whole_clusters(r store.reach)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT NOT r.by_owner AND NOT EXISTS (
        SELECT FROM store.owners
        WHERE uid IS NULL AND owner_id <> ALL (r.places)
          AND cluster IN (SELECT cluster FROM store.owners WHERE owner_id = ANY (r.places)))
$$;

CREATE OR REPLACE FUNCTION store.has_owner(r store.reach, owner_id integer)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT r.owners IS NULL OR owner_id = ANY (r.owners)
$$;

-- The same, for a statement that is planned for each row of an answer. The planner weighs each owner of
-- a list that it can see, and with so many no index would help.
CREATE OR REPLACE FUNCTION store.has_owner_unweighed(r store.reach, owner_id integer)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN cardinality(r.owners) > 1000 THEN coalesce(owner_id = ANY (r.owners), false)
                ELSE store.has_owner(r, owner_id) END
$$;

CREATE OR REPLACE FUNCTION store.has_month(r store.reach, month date)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT month >= r.first_month AND month < r.end_month
$$;

-- A day by which the reach's start, or its end, differs from that of its whole months.
CREATE OR REPLACE FUNCTION store.has_early_day(r store.reach, day date)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT r.since <> r.first_month
       AND day >= least(r.since, r.first_month) AND day < greatest(r.since, r.first_month)
$$;

CREATE OR REPLACE FUNCTION store.has_late_day(r store.reach, day date)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT r.until + 1 <> r.end_month
       AND day >= least(r.until + 1, r.end_month) AND day < greatest(r.until + 1, r.end_month)
$$;

CREATE OR REPLACE FUNCTION store.has_odd_day(r store.reach, day date)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT store.has_early_day(r, day) OR store.has_late_day(r, day)
$$;

-- How such a day counts.
CREATE OR REPLACE FUNCTION store.sign_of(r store.reach, day date)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN (r.first_month < r.since AND day < r.since)
                     OR (r.end_month > r.until + 1 AND day > r.until) THEN -1 ELSE 1 END
$$;

-- The sums for which this holds cover the reach's days, each once.
CREATE OR REPLACE FUNCTION store.has_period(r store.reach, span store.span, period date)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN r.ever THEN span = 'ever'
                ELSE (span = 'month' AND store.has_month(r, period))
                     OR (span = 'day' AND store.has_odd_day(r, period)) END
$$;
