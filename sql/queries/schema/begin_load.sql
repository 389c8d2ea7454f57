-- Clears the way for sql/functions. Whatever a site can have built on is left to be replaced in place,
-- which keeps its grants and the views that use it. The rest of the schema "store" goes, so that it
-- may change its arguments and results freely.

-- Signatures are then written with their schemas.
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL check_function_bodies = on;

-- Replacing a routine moves its row, by which finish_load.sql tells what the load has made.
CREATE TEMPORARY TABLE routines_before ON COMMIT DROP AS
SELECT oid, ctid AS place,
       oid IN (SELECT to_regprocedure(signature) FROM store.routines) AS is_ours,
       prosecdef AND proacl IS NOT NULL AND has_function_privilege('public', oid, 'EXECUTE')
           AS granted_to_all
FROM pg_proc
WHERE pronamespace IN ('public'::regnamespace, 'store'::regnamespace);

DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)
        FROM pg_trigger
        WHERE tgfoid IN (SELECT oid FROM routines_before WHERE is_ours) AND tgparentid = 0
    LOOP
        EXECUTE command;
    END LOOP;

    FOR command IN
        SELECT format('DROP ROUTINE %s', oid::regprocedure)
        FROM pg_proc AS p
        JOIN routines_before USING (oid)
        WHERE is_ours AND pronamespace = 'store'::regnamespace AND proname <> 'allow_reading'
          AND NOT EXISTS (SELECT FROM pg_depend
                          WHERE refclassid = 'pg_proc'::regclass AND refobjid = p.oid)
    LOOP
        EXECUTE command;
    END LOOP;

    FOR command IN
        SELECT format('DROP TYPE %s', reltype::regtype)
        FROM pg_class
        WHERE relnamespace = 'store'::regnamespace AND relkind = 'c'
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;
