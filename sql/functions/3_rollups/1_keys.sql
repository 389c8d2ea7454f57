-- The units and keys of the rollups. The caller holds the rollups' lock, so nothing else adds an item
-- or an owner meanwhile.

-- The bound is far above any real job, and keeps a forged one from spoiling the others' sums.
CREATE OR REPLACE FUNCTION store.ms(seconds double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE AS $$
    SELECT round(1000 * least(greatest(seconds, 0), 1e12))
$$;

CREATE OR REPLACE FUNCTION store.key_of(parts text[])
RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT substr(sha256(convert_to(parts::text, 'UTF8')), 1, 16)
$$;

-- Only PL/pgSQL may name the topics that a migration of the same transaction has added.
CREATE OR REPLACE FUNCTION store.later_topic_number(topic store.topic)
RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN CASE topic WHEN 'package' THEN 8 WHEN 'vector' THEN 9 END;
END
$$;

CREATE OR REPLACE FUNCTION store.topic_number(topic store.topic)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE topic WHEN 'finding' THEN 1 WHEN 'imbalance' THEN 2 WHEN 'node' THEN 3
                      WHEN 'workload' THEN 4 WHEN 'call' THEN 5 WHEN 'library' THEN 6
                      WHEN 'function' THEN 7 ELSE store.later_topic_number(topic) END
$$;

-- The part of one of a fact's arrays that belongs to a topic.
CREATE OR REPLACE FUNCTION store.part_of(list anyarray, starts integer[], topic store.topic)
RETURNS anyarray LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT list[starts[store.topic_number(topic)] : starts[store.topic_number(topic) + 1] - 1]
$$;

-- This is inlined, and so much cheaper than store.item_id for the many items that exist already.
CREATE OR REPLACE FUNCTION store.known_item(its_topic store.topic, its_names text[])
RETURNS SETOF integer LANGUAGE sql STABLE AS $$
    SELECT item_id FROM store.items WHERE key = store.key_of(its_topic::text || its_names)
$$;

CREATE OR REPLACE FUNCTION store.item_id(its_topic store.topic, its_names text[])
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    its_key bytea := store.key_of(its_topic::text || its_names);
    id integer := (SELECT item_id FROM store.items WHERE key = its_key);
    siblings integer[];
BEGIN
    IF id IS NOT NULL THEN
        RETURN id;
    END IF;
    INSERT INTO store.items (topic, key, names) VALUES (its_topic, its_key, its_names)
    RETURNING item_id INTO id;
    IF its_topic = 'workload' THEN
        siblings := ARRAY(SELECT item_id
                          FROM store.items
                          WHERE topic = 'workload' AND names[2] = its_names[2]
                            AND names[:4] = its_names[:4]
                          ORDER BY item_id);
        UPDATE store.items SET family = siblings[1], cores = names[4]::float8 * names[5]::float8
        WHERE item_id = ANY (siblings) AND cardinality(siblings) > 1;
    END IF;
    RETURN id;
END
$$;

CREATE OR REPLACE FUNCTION store.owner_id(its_cluster text, its_partition text,
                                          its_account text = NULL, its_uid bigint = NULL,
                                          its_user_name text = NULL, its_program text = NULL)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    its_key bytea := store.key_of(ARRAY[its_cluster, its_partition, its_account, its_uid::text,
                                        its_user_name, its_program]);
    id integer := (SELECT owner_id FROM store.owners WHERE key = its_key);
BEGIN
    IF id IS NULL THEN
        INSERT INTO store.owners (place_id, uid, cluster, partition, account, user_name, program, key)
        VALUES (CASE WHEN its_uid IS NOT NULL THEN store.owner_id(its_cluster, its_partition) END,
                its_uid, its_cluster, its_partition, its_account, its_user_name, its_program,
                its_key)
        RETURNING owner_id INTO id;
    END IF;
    RETURN id;
END
$$;

-- One that store.owner_id has added. This too is inlined.
CREATE OR REPLACE FUNCTION store.owner_of(job store.jobs, its_program text)
RETURNS SETOF integer LANGUAGE sql STABLE AS $$
    SELECT owner_id
    FROM store.owners
    WHERE key = store.key_of(ARRAY[job.cluster, job.partition, job.account, job.uid::text,
                                   job.user_name, its_program])
$$;

CREATE OR REPLACE FUNCTION store.month_of(day date)
RETURNS date LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT day - (date_part('day', day)::integer - 1)
$$;

CREATE OR REPLACE FUNCTION store.year_of(day date)
RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT date_part('year', day)::integer
$$;

CREATE OR REPLACE FUNCTION store.period_of(span store.span, day date)
RETURNS date LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE span WHEN 'day' THEN day WHEN 'month' THEN store.month_of(day) ELSE '-infinity' END
$$;

CREATE OR REPLACE FUNCTION store.day_bit(day date)
RETURNS bit LANGUAGE sql IMMUTABLE AS $$
    SELECT B'1'::bit(366) >> (366 - date_part('doy', day)::integer)
$$;
