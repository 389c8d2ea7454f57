-- The sums of a reach, and the units in which answers give them.

CREATE OR REPLACE FUNCTION store.hours(ms double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT round(ms / 3.6e6 * 1e8) / 1e8
$$;

CREATE OR REPLACE FUNCTION store.pct(part double precision, whole double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT round(part / nullif(whole, 0) * 1e6) / 1e4
$$;

CREATE OR REPLACE FUNCTION store.check_choice(choice text, choices text[])
RETURNS void LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF choice IS NULL OR choice <> ALL (choices) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('per must be one of %s, not %L', array_to_string(choices, ', '), choice);
    END IF;
END
$$;

-- Not PARALLEL: a SELECT INTO would be planned for workers, and then get none.
CREATE OR REPLACE FUNCTION store.daily_totals(r store.reach)
RETURNS SETOF store.totals LANGUAGE sql STABLE AS $$
    SELECT *
    FROM store.totals
    WHERE span = 'day' AND period BETWEEN r.since AND r.until AND jobs > 0
      AND owner_id = ANY (CASE WHEN NOT r.by_owner THEN r.places
                               ELSE coalesce(r.owners, ARRAY(SELECT owner_id FROM store.owners
                                                             WHERE uid IS NULL)) END)
$$;

-- The part of those that groups have too. A day may have several rows.
CREATE OR REPLACE FUNCTION store.daily_times(r store.reach)
RETURNS TABLE (day date, jobs double precision, cpu_ms double precision, held_ms double precision)
LANGUAGE sql STABLE AS $$
    SELECT day, jobs::float8, cpu_ms, held_ms
    FROM store.group_totals
    WHERE group_key = ANY (r.groups) AND day BETWEEN r.since AND r.until AND jobs > 0
    UNION ALL
    SELECT period, CASE WHEN r.one_program THEN jobs ELSE first_jobs END, cpu_ms,
           compute_ms + mpi_ms + io_ms + idle_ms
    FROM store.daily_totals(r)
    WHERE r.groups IS NULL
$$;

-- A reach's CPU time, and the time for which its runs held cores, whether or not they used them.
CREATE OR REPLACE FUNCTION store.time_in(r store.reach, OUT cpu_ms double precision,
                                         OUT held_ms double precision)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF r.owners IS NULL OR r.groups IS NOT NULL THEN
        SELECT sum(t.cpu_ms), sum(t.held_ms) INTO cpu_ms, held_ms FROM store.daily_times(r) AS t;
        RETURN;
    END IF;
    SELECT sum(t.cpu_ms), sum(compute_ms + mpi_ms + io_ms + idle_ms)
    INTO cpu_ms, held_ms
    FROM (VALUES ('ever'::store.span, '-infinity', '-infinity'::date),
                 ('day', r.since, r.first_month - 1),
                 ('month', r.first_month, r.end_month - 1),
                 ('day', r.end_month, r.until)) AS part (its_span, since, until)
    CROSS JOIN LATERAL (SELECT *
                        FROM store.totals
                        WHERE owner_id = ANY (r.owners) AND span = its_span
                          AND period BETWEEN since AND until
                        OFFSET 0) AS t
    WHERE r.ever = (its_span = 'ever') AND since <= until;
END
$$;

-- The latest periods' totals, each with `jobs` and `incomplete` as the reach counts them. With
-- `per` as 'all' there is one, which begins with the first job.
CREATE OR REPLACE FUNCTION store.by_period(s public.selection, max_rows integer, per text)
RETURNS SETOF store.totals LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    PERFORM store.check_choice(per, '{day, week, month, all}');
    RETURN QUERY
    SELECT max(example), sum(CASE WHEN r.one_program THEN jobs ELSE first_jobs END), sum(first_jobs),
           sum(runs), sum(cpu_ms), sum(compute_ms), sum(mpi_ms), sum(io_ms), sum(idle_ms),
           sum(imbalance_ms), sum(unused_ms), sum(gain_ms),
           sum(CASE WHEN r.one_program THEN incomplete ELSE first_incomplete END),
           sum(first_incomplete), sum(ranks), sum(ranks_missing), sum(samples),
           sum(samples_dropped), sum(stacks_cut), sum(unnamed_ms), sum(overhead_ms),
           NULL::integer, NULL::store.span, coalesce(first_day, min(period)), sum(measured_ms)
    FROM store.daily_totals(r)
    CROSS JOIN LATERAL (SELECT date_trunc(nullif(per, 'all'), period::timestamp)::date)
        AS truncated (first_day)
    GROUP BY first_day
    ORDER BY first_day DESC
    LIMIT max_rows;
END
$$;

-- Rows that cover a reach's days, but for what is in the backlog.
CREATE OR REPLACE FUNCTION store.amounts_of_group(r store.reach, its_topic store.topic, its_key bytea)
RETURNS TABLE (period date, sign integer, items integer[], jobs integer[], amounts double precision[],
               extras double precision[])
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT period, CASE span WHEN 'day' THEN store.sign_of(r, period) ELSE 1 END, items, jobs, amounts,
           extras
    FROM store.group_amounts
    WHERE group_key = its_key AND topic = its_topic
      AND ((span = 'month' AND store.has_month(r, period))
           OR (span = 'day' AND store.has_odd_day(r, period)))
$$;

-- Sums that together cover a reach. `owner_id` is null in those of whole places and groups.
CREATE OR REPLACE FUNCTION store.amounts(r store.reach, its_topic store.topic)
RETURNS TABLE (period date, owner_id integer, item_id integer, jobs integer,
               amount double precision, extra double precision)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT period, NULL::integer, item_id, sign * jobs, sign * amount, sign * extra
    FROM store.place_amounts
    CROSS JOIN LATERAL (SELECT CASE span WHEN 'day' THEN store.sign_of(r, period) ELSE 1 END)
        AS counted (sign)
    WHERE NOT r.by_owner AND topic = its_topic AND place_id = ANY (r.places)
      AND store.has_period(r, span, period) AND jobs > 0
    UNION ALL
    SELECT period, NULL, item_id, sign * jobs, sign * amount, sign * extra
    FROM (SELECT period, sign, unnest(items) AS item_id, unnest(jobs) AS jobs,
                 unnest(amounts) AS amount, unnest(extras) AS extra
          FROM unnest(r.groups) AS group_key
          CROSS JOIN LATERAL store.amounts_of_group(r, its_topic, group_key)
          WHERE store.reads_groups(r, its_topic)) AS element
    UNION ALL
    SELECT month, owner_id, unnest(items),
           unnest(CASE WHEN r.one_program THEN jobs ELSE first_jobs END), unnest(amounts),
           unnest(extras)
    FROM store.owner_amounts
    WHERE r.by_owner AND NOT store.reads_groups(r, its_topic)
      AND topic = its_topic AND store.has_owner(r, owner_id)
      AND CASE WHEN r.ever AND its_topic <= 'imbalance' THEN month = '-infinity'
               ELSE store.has_month(r, month) END
    UNION ALL
    SELECT filed_on, owner_id, item_id,
           sign * (r.one_program OR repeats IS NULL OR item_id <> ALL (repeats))::integer,
           sign * amount, sign * extra
    FROM (SELECT filed_on, owner_id, repeats, sign,
                 unnest(store.part_of(items, starts, its_topic)) AS item_id,
                 unnest(store.part_of(amounts, starts, its_topic)) AS amount,
                 unnest(store.part_of(extras, starts, its_topic)) AS extra
          FROM (SELECT filed_on, owner_id, store.sign_of(r, filed_on) AS sign, starts, items, amounts,
                       extras, repeats
                FROM store.facts
                WHERE r.by_owner AND NOT store.reads_groups(r, its_topic)
                  AND store.has_odd_day(r, filed_on)
                UNION ALL
                SELECT filed_on, owner_id, sign, starts, items, amounts, extras, repeats
                FROM store.group_backlog
                WHERE store.reads_groups(r, its_topic) AND filed_on BETWEEN r.since AND r.until
               ) AS fact
          WHERE store.has_owner(r, owner_id)
            AND starts[store.topic_number(its_topic)] < starts[store.topic_number(its_topic) + 1]
         ) AS element
$$;

-- Each item's sums in a reach.
CREATE OR REPLACE FUNCTION store.item_sums(r store.reach, its_topic store.topic)
RETURNS TABLE (item_id integer, jobs bigint, amount double precision, extra double precision)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT item_id, sum(jobs), sum(amount), sum(extra)
    FROM store.amounts(store.round_months(r), its_topic)
    GROUP BY item_id
    HAVING sum(jobs) > 0 OR sum(amount) > 0
$$;

-- The same for each owner, of a reach that is by owner.
CREATE OR REPLACE FUNCTION store.owner_sums(r store.reach, its_topic store.topic)
RETURNS TABLE (owner_id integer, item_id integer, jobs bigint, amount double precision,
               extra double precision)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT owner_id, item_id, sum(jobs), sum(amount), sum(extra)
    FROM store.amounts(store.round_months(r), its_topic)
    GROUP BY owner_id, item_id
    HAVING sum(jobs) > 0 OR sum(amount) > 0
$$;

-- The periods that store.amounts may give for whole places. Naming them lets an index find an item.
CREATE OR REPLACE FUNCTION store.periods_of(r store.reach)
RETURNS date[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT stored
                 FROM store.totals
                 CROSS JOIN LATERAL (VALUES (period), (store.month_of(period))) AS of_day (stored)
                 WHERE span = 'day' AND owner_id = ANY (r.places)
                   AND period BETWEEN least(r.since, r.first_month) AND greatest(r.until, r.end_month)
                   AND (stored = store.month_of(period) OR store.has_odd_day(r, stored)));
END
$$;

-- The few items that can be among the largest of whole places over some months, or null if they are
-- not few. No item has more in those months than in all time, so whichever has less in all time than
-- `max_rows` others have in those months is out.
CREATE OR REPLACE FUNCTION store.contenders(r store.reach, its_topic store.topic, max_rows integer)
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    most CONSTANT integer := 1000;
    always store.reach := r;
    items integer[];
    bounds double precision[];
    periods date[];
    least_ms double precision;
BEGIN
    IF r.by_owner OR r.ever OR r.end_month - r.first_month < 58 THEN
        RETURN NULL;
    END IF;
    always.ever := true;
    SELECT array_agg(item_id ORDER BY amount DESC, item_id), array_agg(amount ORDER BY amount DESC)
    INTO items, bounds
    FROM (SELECT * FROM store.item_sums(always, its_topic) ORDER BY amount DESC LIMIT most) AS top;
    periods := store.periods_of(r);
    SELECT min(amount) INTO least_ms
    FROM (SELECT sum(amount) AS amount
          FROM store.amounts(r, its_topic)
          WHERE item_id = ANY (items[:2 * least(max_rows, most)]) AND period = ANY (periods)
          GROUP BY item_id
          ORDER BY amount DESC
          LIMIT max_rows) AS top
    HAVING count(*) = max_rows;
    IF least_ms IS NULL OR (cardinality(items) = most AND bounds[most] >= least_ms) THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT item FROM unnest(items, bounds) AS one (item, bound) WHERE bound >= least_ms);
END
$$;

CREATE TYPE store.ranked AS (
    item_id integer,
    names   text[],
    jobs    bigint,
    amount  double precision
);

-- The items with the largest amounts; with `second_name`, only of those that have it.
CREATE OR REPLACE FUNCTION store.largest(r store.reach, its_topic store.topic, max_rows integer,
                                         second_name text = NULL)
RETURNS SETOF store.ranked LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted integer[];
    periods date[];
BEGIN
    r := store.round_months(r);
    IF second_name <> '' THEN
        wanted := ARRAY(SELECT item_id FROM store.items
                        WHERE topic = its_topic AND names[2] = second_name);
    ELSE
        wanted := store.contenders(r, its_topic, max_rows);
        periods := CASE WHEN wanted IS NOT NULL THEN store.periods_of(r) END;
    END IF;
    RETURN QUERY
    SELECT item_id, (SELECT names FROM store.items WHERE item_id = top.item_id), jobs, amount
    FROM (SELECT item_id, sum(jobs) AS jobs, sum(amount) AS amount
          FROM store.amounts(r, its_topic)
          WHERE (wanted IS NULL OR item_id = ANY (wanted))
            AND (periods IS NULL OR period = ANY (periods))
          GROUP BY item_id
          HAVING sum(jobs) > 0 OR sum(amount) > 0
          ORDER BY amount DESC, item_id
          LIMIT max_rows) AS top;
END
$$;
