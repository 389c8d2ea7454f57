-- Which of a series' changes are listed, and who ran into them.

-- When later changes had taken back half of this one, or null.
CREATE OR REPLACE FUNCTION store.gone_us(c store.changes)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT (SELECT min(since_us)
            FROM (SELECT since_us, sum(shift_s) OVER (ORDER BY since_us) AS later_s
                  FROM store.changes
                  WHERE series = c.series AND since_us > c.since_us AND lasted) AS later
            WHERE c.direction * later_s <= -abs(c.shift_s) / 2)
$$;

-- Whether it is only the way back from a regression, or from a few runs that were luckily fast.
CREATE OR REPLACE FUNCTION store.is_way_back(c store.changes)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT
        FROM store.changes AS undone
        WHERE series = c.series AND gone_us = c.since_us AND lasted AND direction = -c.direction
          AND c.direction * (c.after_s / undone.before_s - 1) < 0.05
          AND (c.direction < 0
               OR c.runs_before < 8 AND NOT EXISTS (SELECT
                                                    FROM store.changes
                                                    WHERE series = c.series
                                                      AND gone_us = undone.since_us)))
$$;

-- Two users' programs may both be called a.out, and their tags both "test". So a new program or
-- input counts only if somebody ran both the old and the new. So does any change with no input to
-- go by, in the series that release 0.2.0 let users share.
CREATE OR REPLACE FUNCTION store.is_between_strangers(c store.changes)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT (c.changed @> '[{"kind": "program"}]' OR c.changed @> '[{"kind": "input"}]'
            OR NOT c.same_work AND c.acknowledged_at IS NULL)
       AND NOT EXISTS (SELECT
                       FROM store.series_points AS later
                       WHERE series = c.series AND start_us >= c.since_us
                         AND EXISTS (SELECT
                                     FROM store.series_points
                                     WHERE (series, uid) = (c.series, later.uid)
                                       AND start_us < c.since_us))
$$;

-- A virtual machine's host may take time from several runs in a row, with nothing else changed.
CREATE OR REPLACE FUNCTION store.may_be_stolen_time(c store.changes)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT c.unplaced AND c.changed = '[]'
$$;

-- With no input to go by, the user may have run another case. What staff have acknowledged stays.
CREATE OR REPLACE FUNCTION store.may_be_other_work(c store.changes)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT NOT c.same_work AND NOT c.other_software AND c.acknowledged_at IS NULL
$$;

-- Of `changed`, what runs with these traits show. A build id or a kernel says nothing of anybody,
-- but the name of a module or a node may.
CREATE OR REPLACE FUNCTION store.changed_as_seen(changed jsonb, own_before jsonb, own_after jsonb)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT (SELECT coalesce(jsonb_agg(item ORDER BY place), '[]')
            FROM jsonb_array_elements(changed) WITH ORDINALITY AS items (item, place),
                 LATERAL (SELECT (item ->> 'kind') || coalesce(' ' || (item ->> 'name'), '')) AS k (key)
            WHERE own_after ->> key IS NOT DISTINCT FROM item ->> 'after'
              AND (own_before ->> key IS NOT DISTINCT FROM item ->> 'before'
                   OR own_after ? key AND item ->> 'kind' IN ('library', 'program', 'kernel', 'mode')))
$$;

CREATE OR REPLACE FUNCTION store.hits_of(c store.changes)
RETURNS SETOF store.change_hits LANGUAGE sql STABLE AS $$
    SELECT c.id, hit.uid, hit.user_name, hit.account, hit.partition, hit.runs, hit.jobs,
           (first.point).start_us, first.job_id, (first.point).stored_id, (first.point).run,
           last.job_id, (last.point).stored_id, (last.point).run,
           coalesce(c.function_key = ANY ((first.point).function_keys
                                          || (last.point).function_keys), false),
           coalesce(store.traits_of(first.point)
                    ?| ARRAY['library ' || c.library, 'program ' || c.library], false),
           store.changed_as_seen(c.changed, store.traits_of(last.point),
                                 store.traits_of(first.point))
    FROM (SELECT j.uid, max(j.user_name) AS user_name, j.account, j.partition,
                 count(*) AS runs, count(DISTINCT stored_id) AS jobs,
                 min(ARRAY[p.start_us, stored_id, p.run]) AS earliest
          FROM store.series_points AS p
          JOIN store.jobs AS j USING (stored_id)
          WHERE p.series = c.series AND p.start_us >= c.since_us
            AND (c.gone_us IS NULL OR p.start_us < c.gone_us)
          GROUP BY j.uid, j.account, j.partition) AS hit
    CROSS JOIN LATERAL (SELECT j.job_id, p AS point
                        FROM store.series_points AS p
                        JOIN store.jobs AS j USING (stored_id)
                        WHERE stored_id = hit.earliest[2] AND p.run = hit.earliest[3]
                          AND p.start_us = hit.earliest[1]) AS first
    LEFT JOIN LATERAL (SELECT j.job_id, p AS point
                       FROM store.series_points AS p
                       JOIN store.jobs AS j USING (stored_id)
                       WHERE (p.series, p.uid) = (c.series, hit.uid) AND p.start_us < c.since_us
                         AND j.account IS NOT DISTINCT FROM hit.account
                       ORDER BY p.start_us DESC
                       LIMIT 1) AS last ON true
$$;

-- Brings up to date all that follows from a series' changes. Those that were gone before `from_us`
-- are as they were. With `more_to_come`, the hits of those that last are left for a later call, or a
-- long series would be counted anew for each of its stretches.
CREATE OR REPLACE PROCEDURE store.settle_changes(of_series text, from_us bigint,
                                                 more_to_come boolean)
LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT id
                          FROM store.changes
                          WHERE series = of_series AND (gone_us IS NULL OR gone_us >= from_us));
BEGIN
    UPDATE store.changes AS c
    SET gone_us = store.gone_us(c)
    WHERE id = ANY (ids) AND gone_us IS DISTINCT FROM store.gone_us(c);

    UPDATE store.changes AS c
    SET listed = NOT listed, listed_at = coalesce(listed_at, now())
    WHERE id = ANY (ids)
      AND listed <> (lasted AND NOT store.is_way_back(c) AND NOT store.is_between_strangers(c)
                     AND NOT store.may_be_stolen_time(c) AND NOT store.may_be_other_work(c));

    ids := ARRAY(SELECT id
                 FROM store.changes
                 WHERE id = ANY (ids) AND NOT (more_to_come AND listed AND gone_us IS NULL));
    DELETE FROM store.change_hits WHERE id = ANY (ids);
    INSERT INTO store.change_hits
    SELECT hit.*
    FROM store.changes AS c, store.hits_of(c) AS hit
    WHERE c.id = ANY (ids) AND c.listed;
END
$$;
