-- A series' points as their jobs change and go. Whatever adds or removes a point notes in series_due
-- from when on ingest/regressions/series.c must go through the series again.

CREATE OR REPLACE FUNCTION store.traits_of(point store.series_points)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT (SELECT traits || jsonb_strip_nulls(jsonb_build_object('nodes', point.nodes))
            FROM store.setups
            WHERE setup = point.setup)
$$;

-- Its caller has the store to itself, so no merge is about to refer to an unused setup.
CREATE OR REPLACE FUNCTION store.forget_points()
RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM deleted_jobs) THEN
        RETURN NULL;
    END IF;
    WITH points AS (
        DELETE FROM store.series_points WHERE stored_id IN (SELECT stored_id FROM deleted_jobs)
        RETURNING series, start_us
    )
    INSERT INTO store.series_due (series, since_us)
    SELECT series, min(start_us) FROM points GROUP BY series;

    DELETE FROM store.change_hits WHERE stored_after IN (SELECT stored_id FROM deleted_jobs);
    DELETE FROM store.changes AS c
    WHERE NOT EXISTS (SELECT FROM store.series_points WHERE series = c.series);
    DELETE FROM store.setups WHERE setup IN (SELECT setup FROM store.setups
                                             EXCEPT
                                             SELECT setup FROM store.series_points);
    RETURN NULL;
END
$$;

CREATE TRIGGER forget_points AFTER DELETE ON store.jobs
REFERENCING OLD TABLE AS deleted_jobs
FOR EACH STATEMENT EXECUTE FUNCTION store.forget_points();

-- Slurm names the account some time after the merge, and hits are counted by account.
CREATE OR REPLACE FUNCTION store.refile_points()
RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.series_due (series, since_us)
    SELECT series, start_us FROM store.series_points WHERE stored_id = NEW.stored_id;
    RETURN NULL;
END
$$;

CREATE TRIGGER refile_points AFTER UPDATE OF account, partition ON store.jobs
FOR EACH ROW WHEN ((OLD.account, OLD.partition) IS DISTINCT FROM (NEW.account, NEW.partition))
EXECUTE FUNCTION store.refile_points();
