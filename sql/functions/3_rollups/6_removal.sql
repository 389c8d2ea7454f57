-- Takes jobs and users out of the rollups.

-- Nobody can be taken out of a place's row, so it is made anew from the occurrences that are left.
CREATE OR REPLACE FUNCTION store.renew_place_occurrences(its_items integer[], its_places integer[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    renewed integer[];
BEGIN
    WITH old AS (
        DELETE FROM store.place_occurrences
        WHERE item_id = ANY (its_items) AND place_id = ANY (its_places)
        RETURNING item_id
    )
    SELECT array_agg(DISTINCT item_id) INTO renewed FROM old;
    INSERT INTO store.place_occurrences
    SELECT item_id, place_id, year, bit_or(days), array_agg(DISTINCT uid),
           array_agg(DISTINCT program_hash)
    FROM store.occurrences
    WHERE item_id = ANY (renewed) AND place_id = ANY (its_places) AND days <> B'0'::bit(366)
    GROUP BY item_id, place_id, year;
END
$$;

-- Sums of no job stay behind as rows of zeros, which the questions pass over.
CREATE OR REPLACE FUNCTION store.withdraw_facts(any_ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT stored_id FROM store.facts WHERE stored_id = ANY (any_ids)
                          UNION
                          SELECT stored_id FROM store.daily_facts WHERE stored_id = ANY (any_ids));
    fact store.facts;
    unseen integer[];
    places integer[];
BEGIN
    IF ids = '{}' THEN
        RETURN;
    END IF;
    PERFORM store.sum_facts(ids, -1);
    DELETE FROM store.daily_facts WHERE stored_id = ANY (ids);
    DELETE FROM store.gpu_facts WHERE stored_id = ANY (ids);
    DELETE FROM store.imbalanced_runs WHERE stored_id = ANY (ids);
    FOR fact IN DELETE FROM store.facts WHERE stored_id = ANY (ids) RETURNING * LOOP
        WITH cleared AS (
            UPDATE store.occurrences AS s
            SET days = days & ~store.day_bit(fact.filed_on)
            WHERE item_id = ANY (fact.items) AND owner_id = fact.owner_id
              AND year = store.year_of(fact.filed_on)
              AND NOT EXISTS (SELECT FROM store.facts AS other
                              WHERE (other.owner_id, other.filed_on) = (fact.owner_id, fact.filed_on)
                                AND s.item_id = ANY (other.items)
                              OFFSET 0)
            RETURNING item_id, place_id
        )
        SELECT unseen || array_agg(item_id), places || array_agg(DISTINCT place_id)
        INTO unseen, places
        FROM cleared;
    END LOOP;
    PERFORM store.renew_place_occurrences(unseen, places);
END
$$;

-- Leaves nothing of these owners in the questions, not even the names that only they had.
CREATE OR REPLACE FUNCTION store.forget_owners(gone integer[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT stored_id FROM store.facts WHERE owner_id = ANY (gone)
                          UNION
                          SELECT stored_id FROM store.daily_facts WHERE owner_id = ANY (gone));
    unseen integer[] := ARRAY(SELECT DISTINCT item_id FROM store.occurrences
                              WHERE owner_id = ANY (gone));
BEGIN
    PERFORM store.sum_facts(ids, -1);
    PERFORM store.clear_group_backlog();
    DELETE FROM store.facts WHERE owner_id = ANY (gone);
    DELETE FROM store.daily_facts WHERE owner_id = ANY (gone);
    DELETE FROM store.gpu_facts WHERE stored_id = ANY (ids) AND owner_id = ANY (gone);
    DELETE FROM store.imbalanced_runs WHERE owner_id = ANY (gone);
    DELETE FROM store.occurrences WHERE owner_id = ANY (gone);
    PERFORM store.renew_place_occurrences(unseen,
                                          ARRAY(SELECT owner_id FROM store.owners WHERE uid IS NULL));
    DELETE FROM store.owner_amounts WHERE owner_id = ANY (gone);
    DELETE FROM store.totals WHERE owner_id = ANY (gone);
    DELETE FROM store.gpu_totals WHERE owner_id = ANY (gone);
    DELETE FROM store.owners WHERE owner_id = ANY (gone);
    DELETE FROM store.place_amounts WHERE jobs = 0 AND amount = 0;
    DELETE FROM store.group_totals WHERE jobs = 0;
    DELETE FROM store.group_amounts WHERE items IS NULL;
    DELETE FROM store.items AS i
    WHERE NOT EXISTS (SELECT FROM store.place_amounts WHERE span = 'ever' AND item_id = i.item_id)
      AND NOT EXISTS (SELECT FROM store.imbalanced_runs WHERE item_id = i.item_id)
      AND NOT EXISTS (SELECT FROM (SELECT DISTINCT unnest(functions) FROM store.daily_facts)
                                  AS listed (item_id)
                      WHERE item_id = i.item_id);
END
$$;

-- A user is given by name or by uid. A node that could not look the user up has sent no name, so
-- such rows are found by the name's uids.
CREATE TYPE store.person AS (
    cluster   text,
    user_name text,
    uid       bigint,
    name_uids bigint[]
);

CREATE OR REPLACE FUNCTION store.is_of(p store.person, cluster text, uid bigint, user_name text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT cluster = p.cluster
       AND (user_name = p.user_name OR uid = p.uid OR (user_name = '' AND uid = ANY (p.name_uids)))
$$;

-- Deletes all that is stored of a user, and counts their jobs and daily totals. The caller has the
-- store to itself.
CREATE OR REPLACE FUNCTION store.delete_user(its_cluster text, its_name text, its_uid bigint,
                                             OUT jobs bigint, OUT totals bigint)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    p store.person := ROW(its_cluster, its_name, its_uid, ARRAY(
        SELECT uid FROM store.jobs WHERE cluster = its_cluster AND user_name = its_name
        UNION
        SELECT uid FROM store.owners WHERE cluster = its_cluster AND user_name = its_name
        UNION
        SELECT uid FROM store.run_days WHERE cluster = its_cluster AND user_name = its_name));
    ids bigint[] := ARRAY(SELECT stored_id FROM store.jobs
                          WHERE store.is_of(p, cluster, uid, user_name));
BEGIN
    jobs := cardinality(ids);
    totals := (SELECT count(*) FROM store.run_days
               WHERE store.is_of(p, cluster, uid, user_name) AND runs > 0);
    PERFORM store.forget_owners(ARRAY(SELECT owner_id FROM store.owners
                                      WHERE store.is_of(p, cluster, uid, user_name)));
    DELETE FROM store.run_days WHERE store.is_of(p, cluster, uid, user_name);
    DELETE FROM store.function_days WHERE store.is_of(p, cluster, uid, user_name);
    DELETE FROM store.dropped_uploads WHERE store.is_of(p, cluster, uid, user_name);
    PERFORM store.delete_jobs(ids);
END
$$;

-- A deleted job stays in every sum. These two serve only while it is stored.
CREATE OR REPLACE FUNCTION store.delete_job_facts()
RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT stored_id FROM deleted);
BEGIN
    DELETE FROM store.daily_facts WHERE stored_id = ANY (ids);
    DELETE FROM store.imbalanced_runs WHERE stored_id = ANY (ids);
    RETURN NULL;
END
$$;

CREATE TRIGGER delete_job_facts AFTER DELETE ON store.jobs
REFERENCING OLD TABLE AS deleted
FOR EACH STATEMENT EXECUTE FUNCTION store.delete_job_facts();
