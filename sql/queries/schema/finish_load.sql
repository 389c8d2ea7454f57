-- After sql/functions: notes what it made, and drops those of our routines that it has no more.
DELETE FROM store.routines;

INSERT INTO store.routines
SELECT oid::regprocedure, prosrc, prosecdef
FROM pg_proc AS p
WHERE xmin = pg_current_xact_id()::xid
  AND NOT EXISTS (SELECT FROM routines_before WHERE (oid, place) = (p.oid, p.ctid));

DO $$
DECLARE
    routine regprocedure;
    dependents text;
BEGIN
    FOR routine IN
        SELECT oid
        FROM pg_proc
        JOIN routines_before USING (oid)
        WHERE is_ours AND oid::regprocedure::text NOT IN (SELECT signature FROM store.routines)
    LOOP
        EXECUTE format('DROP ROUTINE %s', routine);
    END LOOP;

    -- Each question is revoked from PUBLIC where it is defined, which must not undo a site's grant.
    FOR routine IN
        SELECT oid
        FROM pg_proc
        JOIN routines_before USING (oid)
        WHERE granted_to_all AND NOT has_function_privilege('public', oid, 'EXECUTE')
    LOOP
        EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', routine);
    END LOOP;
EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS dependents = PG_EXCEPTION_DETAIL;
    RAISE '% is not in this release, and %: drop that first', routine,
          split_part(dependents, E'\n', 1);
END
$$;
