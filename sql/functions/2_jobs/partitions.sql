-- The monthly partitions of the jobs' tables, and the deletion of jobs.

CREATE OR REPLACE FUNCTION store.partitioned_tables()
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['uploads', 'reports', 'runs', 'rank_profiles', 'function_profiles']
$$;

-- Does nothing for a month that has partitions, or whose jobs went to the default ones.
CREATE OR REPLACE PROCEDURE store.add_month(any_day date)
LANGUAGE plpgsql AS $$
DECLARE
    first_day date := date_trunc('month', any_day::timestamp);
    parent text;
BEGIN
    INSERT INTO store.months VALUES (first_day);
    FOREACH parent IN ARRAY store.partitioned_tables() LOOP
        EXECUTE format('CREATE TABLE store.%I PARTITION OF store.%I FOR VALUES FROM (%L) TO (%L)',
                       parent || to_char(first_day, '_YYYY_MM'), parent,
                       first_day, (first_day + interval '1 month')::date);
    END LOOP;
EXCEPTION WHEN unique_violation OR check_violation THEN
    NULL;
END
$$;

CREATE OR REPLACE FUNCTION store.drop_partitions(first_day date, parents text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parent text;
BEGIN
    FOREACH parent IN ARRAY parents LOOP
        EXECUTE format('DROP TABLE IF EXISTS store.%I', parent || to_char(first_day, '_YYYY_MM'));
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION store.delete_jobs(ids bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parent text;
BEGIN
    FOREACH parent IN ARRAY store.partitioned_tables() || 'jobs'::text LOOP
        EXECUTE format('DELETE FROM store.%I WHERE stored_id = ANY ($1)', parent) USING ids;
    END LOOP;
END
$$;
