
-- A question reads the store with its owner's rights, and so only those who are granted it may ask.
-- Its plans depend on the selection, so none is kept.
CREATE PROCEDURE store.publish(VARIADIC questions regproc[]) LANGUAGE plpgsql AS $$
DECLARE
    question regprocedure;
BEGIN
    FOREACH question IN ARRAY questions LOOP
        EXECUTE format('ALTER FUNCTION %s SECURITY DEFINER SET search_path = pg_catalog, pg_temp '
                       'SET plan_cache_mode = force_custom_plan SET jit = off '
                       'SET work_mem = ''64MB'' SET random_page_cost = 1.5', question);
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', question);
    END LOOP;
END
$$;

CALL store.publish('public.basis', 'public.overview', 'public.programs', 'public.hotspots',
                   'public.libraries', 'public.usage', 'public.imbalance', 'public.mpi',
                   'public.advice', 'public.nodes', 'public.scaling', 'public.quality');

-- Lets a role read every view and ask every question, also those of later releases.
CREATE PROCEDURE store.allow_reading(reader regrole) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA public TO %s', reader);
    EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA public TO %s', reader);
    EXECUTE format('GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO %s', reader);
    EXECUTE format('ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO %s', reader);
    EXECUTE format('ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT EXECUTE ON FUNCTIONS TO %s',
                   reader);
END
$$;
