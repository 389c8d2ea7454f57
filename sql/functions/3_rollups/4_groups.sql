-- The sums of groups: whole accounts and whole programs. The caller holds the rollups' lock.

CREATE OR REPLACE FUNCTION store.group_key(cluster text, is_program boolean, name text)
RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT store.key_of(ARRAY[cluster, is_program::text, name])
$$;

CREATE OR REPLACE FUNCTION store.groups_of(owner integer)
RETURNS TABLE (group_key bytea, is_program boolean) LANGUAGE sql STABLE AS $$
    SELECT store.group_key(cluster, is_program, name), is_program
    FROM store.owners
    CROSS JOIN LATERAL (VALUES (false, account), (true, program)) AS named (is_program, name)
    WHERE owner_id = owner AND name IS NOT NULL
    OFFSET 0
$$;

CREATE OR REPLACE FUNCTION store.is_summed_by_group(topic store.topic)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT topic IN ('node', 'library', 'function')
$$;

CREATE OR REPLACE FUNCTION store.add_group_backlog(its_topic store.topic)
RETURNS void LANGUAGE plpgsql SET enable_sort = off AS $$
BEGIN
    INSERT INTO store.group_amounts AS old
    SELECT its_topic, span, period, group_key, array_agg(item_id), array_agg(jobs), array_agg(amount),
           array_agg(extra) FILTER (WHERE extra IS NOT NULL)
    FROM (SELECT span, store.period_of(span, filed_on) AS period, group_key, item_id,
                 sum(jobs)::integer AS jobs, sum(amount) AS amount, sum(extra) AS extra
          FROM (SELECT filed_on, group_key, item_id,
                       sum(CASE WHEN is_program OR repeats IS NULL OR item_id <> ALL (repeats)
                                THEN sign ELSE 0 END)::integer AS jobs,
                       sum(sign * amount) AS amount, sum(sign * extra) AS extra
                FROM (SELECT filed_on, group_key, is_program, sign, repeats,
                             unnest(store.part_of(items, starts, its_topic)) AS item_id,
                             unnest(store.part_of(amounts, starts, its_topic)) AS amount,
                             unnest(store.part_of(extras, starts, its_topic)) AS extra
                      FROM store.group_backlog
                      CROSS JOIN LATERAL store.groups_of(owner_id)) AS element
                GROUP BY filed_on, group_key, item_id) AS daily
          CROSS JOIN unnest('{day, month}'::store.span[]) AS span
          GROUP BY span, period, group_key, item_id) AS summed
    WHERE jobs <> 0 OR amount <> 0 OR extra <> 0
    GROUP BY span, period, group_key
    ON CONFLICT (group_key, topic, span, period) DO UPDATE
    SET (items, jobs, amounts, extras) = (
        SELECT array_agg(item_id), array_agg(jobs), array_agg(amount),
               array_agg(extra) FILTER (WHERE extra IS NOT NULL)
        FROM (SELECT item_id, sum(jobs)::integer AS jobs, sum(amount) AS amount, sum(extra) AS extra
              FROM (SELECT unnest(old.items || excluded.items) AS item_id,
                           unnest(old.jobs || excluded.jobs) AS jobs,
                           unnest(old.amounts || excluded.amounts) AS amount,
                           unnest(old.extras || excluded.extras) AS extra) AS one
              GROUP BY item_id) AS merged
        WHERE jobs > 0);
END
$$;

-- The owners of the backlog's facts must still be there.
CREATE OR REPLACE FUNCTION store.clear_group_backlog()
RETURNS void LANGUAGE plpgsql SET work_mem = '64MB' AS $$
BEGIN
    PERFORM store.add_group_backlog(topic)
    FROM unnest(enum_range(NULL::store.topic)) AS topic
    WHERE store.is_summed_by_group(topic);
    DELETE FROM store.group_backlog;
END
$$;

-- Adds the facts of the jobs `ids`, or with sign = -1 takes them out. A longer backlog would make
-- a job cheaper to add, and a question dearer.
CREATE OR REPLACE FUNCTION store.sum_by_group(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    longest_backlog CONSTANT integer := 5000;
BEGIN
    INSERT INTO store.group_totals AS old
    SELECT sign * sum(cpu_ms), sign * sum(compute_ms + mpi_ms + io_ms + idle_ms),
           sign * count(*) FILTER (WHERE is_program OR is_first), filed_on, group_key
    FROM store.facts
    CROSS JOIN LATERAL store.groups_of(owner_id)
    WHERE stored_id = ANY (ids)
    GROUP BY group_key, filed_on
    ON CONFLICT (group_key, day) DO UPDATE
    SET cpu_ms = old.cpu_ms + excluded.cpu_ms,
        held_ms = old.held_ms + excluded.held_ms,
        jobs = old.jobs + excluded.jobs;

    INSERT INTO store.group_backlog (sign, owner_id, filed_on, starts, items, amounts, extras, repeats)
    SELECT sign, owner_id, filed_on, starts, items, amounts, extras, repeats
    FROM store.facts
    WHERE stored_id = ANY (ids);

    IF (SELECT max(entry) - min(entry) FROM store.group_backlog) >= longest_backlog THEN
        PERFORM store.clear_group_backlog();
    END IF;
END
$$;
