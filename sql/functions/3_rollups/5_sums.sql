-- From facts to their sums. Each function adds the facts of the jobs `ids`, or with sign = -1 takes
-- them out. The caller holds the rollups' lock.

CREATE OR REPLACE FUNCTION store.sum_totals(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.totals AS old
    SELECT max(stored_id), sign * count(*), sign * sum(is_first::integer), sign * sum(runs),
           sign * sum(cpu_ms), sign * sum(compute_ms), sign * sum(mpi_ms), sign * sum(io_ms),
           sign * sum(idle_ms), sign * sum(imbalance_ms), sign * sum(unused_ms),
           sign * sum(gain_ms), sign * count(*) FILTER (WHERE NOT complete),
           sign * count(*) FILTER (WHERE is_first AND NOT complete),
           sign * sum(ranks), sign * sum(ranks_missing), sign * sum(samples),
           sign * sum(samples_dropped), sign * sum(stacks_cut), sign * sum(unnamed_ms),
           sign * sum(overhead_ms), target.owner_id, span, store.period_of(span, filed_on) AS period,
           sign * coalesce(sum(cpu_ms) FILTER (WHERE overhead_ms > 0), 0)
    FROM store.facts AS f
    CROSS JOIN LATERAL (
        VALUES (f.owner_id, 'day'::store.span), (f.owner_id, 'month'), (f.owner_id, 'ever'),
               ((SELECT place_id FROM store.owners WHERE owner_id = f.owner_id), 'day')
    ) AS target (owner_id, span)
    WHERE stored_id = ANY (ids)
    GROUP BY span, period, target.owner_id
    ON CONFLICT (owner_id, span, period) DO UPDATE
    SET example = CASE WHEN sign > 0 THEN greatest(old.example, excluded.example)
                       WHEN old.example <> ALL (ids) THEN old.example END,
        jobs = old.jobs + excluded.jobs,
        first_jobs = old.first_jobs + excluded.first_jobs,
        runs = old.runs + excluded.runs,
        cpu_ms = old.cpu_ms + excluded.cpu_ms,
        compute_ms = old.compute_ms + excluded.compute_ms,
        mpi_ms = old.mpi_ms + excluded.mpi_ms,
        io_ms = old.io_ms + excluded.io_ms,
        idle_ms = old.idle_ms + excluded.idle_ms,
        imbalance_ms = old.imbalance_ms + excluded.imbalance_ms,
        unused_ms = old.unused_ms + excluded.unused_ms,
        gain_ms = old.gain_ms + excluded.gain_ms,
        incomplete = old.incomplete + excluded.incomplete,
        first_incomplete = old.first_incomplete + excluded.first_incomplete,
        ranks = old.ranks + excluded.ranks,
        ranks_missing = old.ranks_missing + excluded.ranks_missing,
        samples = old.samples + excluded.samples,
        samples_dropped = old.samples_dropped + excluded.samples_dropped,
        stacks_cut = old.stacks_cut + excluded.stacks_cut,
        unnamed_ms = old.unnamed_ms + excluded.unnamed_ms,
        overhead_ms = old.overhead_ms + excluded.overhead_ms,
        measured_ms = old.measured_ms + excluded.measured_ms;
END
$$;

-- The jobs' items of one topic, a row for each fact and item.
CREATE OR REPLACE FUNCTION store.fact_items(ids bigint[], topic store.topic)
RETURNS TABLE (owner_id integer, place_id integer, day date, item_id integer, first_jobs integer,
               amount double precision, extra double precision)
LANGUAGE sql STABLE AS $$
    SELECT owner_id, place_id, filed_on, item_id,
           (repeats IS NULL OR item_id <> ALL (repeats))::integer, amount, extra
    FROM (SELECT f.owner_id, place_id, filed_on, repeats,
                 unnest(store.part_of(items, starts, topic)) AS item_id,
                 unnest(store.part_of(amounts, starts, topic)) AS amount,
                 unnest(store.part_of(extras, starts, topic)) AS extra
          FROM store.facts AS f
          CROSS JOIN LATERAL (SELECT place_id FROM store.owners WHERE owner_id = f.owner_id
                              OFFSET 0) AS owner
          WHERE stored_id = ANY (ids)) AS element
$$;

CREATE OR REPLACE FUNCTION store.sum_by_place(ids bigint[], its_topic store.topic, sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.place_amounts AS old
    SELECT sign * sum(amount), sign * sum(extra), item_id, place_id, its_topic, span,
           store.period_of(span, day) AS period, sign * sum(jobs)
    FROM (SELECT item_id, place_id, day, sum(first_jobs)::integer AS jobs, sum(amount) AS amount,
                 sum(extra) AS extra
          FROM store.fact_items(ids, its_topic)
          GROUP BY item_id, place_id, day) AS daily
    CROSS JOIN unnest('{day, month, ever}'::store.span[]) AS span
    GROUP BY span, period, item_id, place_id
    ORDER BY span, period, item_id, place_id
    ON CONFLICT (span, period, item_id, place_id) DO UPDATE
    SET jobs = old.jobs + excluded.jobs,
        amount = old.amount + excluded.amount,
        extra = old.extra + excluded.extra;
END
$$;

CREATE OR REPLACE FUNCTION store.sum_by_owner(ids bigint[], its_topic store.topic, sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.owner_amounts AS old
    SELECT owner_id, its_topic, month, array_agg(item_id), array_agg(sign * jobs),
           array_agg(sign * first_jobs), array_agg(sign * amount),
           array_agg(sign * extra) FILTER (WHERE extra IS NOT NULL)
    FROM (SELECT owner_id, store.period_of(span, day) AS month, item_id, count(*)::integer AS jobs,
                 sum(first_jobs)::integer AS first_jobs, sum(amount) AS amount, sum(extra) AS extra
          FROM store.fact_items(ids, its_topic)
          JOIN (VALUES ('month'::store.span), ('ever')) AS spans (span)
              ON span = 'month' OR its_topic <= 'imbalance'
          GROUP BY owner_id, month, item_id) AS monthly
    GROUP BY owner_id, month
    ON CONFLICT (owner_id, topic, month) DO UPDATE
    SET (items, jobs, first_jobs, amounts, extras) = (
        SELECT array_agg(item_id), array_agg(jobs), array_agg(first_jobs), array_agg(amount),
               array_agg(extra) FILTER (WHERE extra IS NOT NULL)
        FROM (SELECT item_id, sum(jobs)::integer AS jobs, sum(first_jobs)::integer AS first_jobs,
                     sum(amount) AS amount, sum(extra) AS extra
              FROM (SELECT unnest(old.items || excluded.items) AS item_id,
                           unnest(old.jobs || excluded.jobs) AS jobs,
                           unnest(old.first_jobs || excluded.first_jobs) AS first_jobs,
                           unnest(old.amounts || excluded.amounts) AS amount,
                           unnest(old.extras || excluded.extras) AS extra) AS one
              GROUP BY item_id) AS merged
        WHERE jobs > 0);
END
$$;

-- Of nodes, only the slow comparisons are ever asked about. Most days are known already, and
-- looking one up is cheaper than a conflict, which locks its row.
CREATE OR REPLACE FUNCTION store.add_occurrences(ids bigint[], its_topic store.topic)
RETURNS void LANGUAGE plpgsql SET enable_sort = off AS $$
BEGIN
    WITH added AS (
        INSERT INTO store.occurrences AS old
        SELECT item_id, seen.owner_id, year, place_id, uid, hashtextextended(program, 0), days
        FROM (SELECT item_id, owner_id, store.year_of(filed_on) AS year,
                     bit_or(store.day_bit(filed_on)) AS days
              FROM (SELECT DISTINCT owner_id, filed_on,
                           unnest(store.part_of(items, starts, its_topic)) AS item_id
                    FROM store.facts
                    WHERE stored_id = ANY (ids)) AS element
              WHERE its_topic <> 'node'
                 OR (SELECT names[4] = 'slow' FROM store.items WHERE item_id = element.item_id)
              GROUP BY item_id, owner_id, year) AS seen
        CROSS JOIN LATERAL (SELECT place_id, uid, program FROM store.owners
                            WHERE owner_id = seen.owner_id OFFSET 0) AS owner
        WHERE NOT EXISTS (SELECT FROM store.occurrences AS known
                          WHERE (item_id, owner_id, year) = (seen.item_id, seen.owner_id, seen.year)
                            AND known.days = known.days | seen.days
                          OFFSET 0)
        ON CONFLICT (item_id, owner_id, year) DO UPDATE
        SET days = old.days | excluded.days
        RETURNING *
    )
    INSERT INTO store.place_occurrences AS old
    SELECT item_id, place_id, year, bit_or(days), array_agg(DISTINCT uid),
           array_agg(DISTINCT program_hash)
    FROM added
    WHERE its_topic >= 'call'
    GROUP BY item_id, place_id, year
    ON CONFLICT (item_id, place_id, year) DO UPDATE
    SET days = old.days | excluded.days,
        uids = CASE WHEN old.uids @> excluded.uids THEN old.uids
                    ELSE ARRAY(SELECT DISTINCT unnest(old.uids || excluded.uids)) END,
        programs = CASE WHEN old.programs @> excluded.programs THEN old.programs
                        ELSE ARRAY(SELECT DISTINCT unnest(old.programs || excluded.programs)) END;
END
$$;

CREATE OR REPLACE FUNCTION store.sum_facts(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql SET work_mem = '64MB' AS $$
DECLARE
    topic store.topic;
BEGIN
    PERFORM store.sum_totals(ids, sign), store.sum_gpu_totals(ids, sign);
    PERFORM store.sum_by_group(ids, sign);
    PERFORM store.sum_run_days(ids, sign), store.sum_function_days(ids, sign);
    FOREACH topic IN ARRAY enum_range(NULL::store.topic) LOOP
        CONTINUE WHEN NOT EXISTS (SELECT FROM store.facts
                                  WHERE stored_id = ANY (ids)
                                    AND store.part_of(items, starts, topic) <> '{}');
        PERFORM store.sum_by_place(ids, topic, sign), store.sum_by_owner(ids, topic, sign);
        IF sign > 0 THEN
            PERFORM store.add_occurrences(ids, topic);
        END IF;
    END LOOP;
END
$$;
