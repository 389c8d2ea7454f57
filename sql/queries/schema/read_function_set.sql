-- What was loaded last, and the first of its routines that is not as it was made, if any.
SELECT revision, checksum,
       (SELECT min(split_part(signature, '(', 1))
        FROM store.routines
        WHERE NOT EXISTS (SELECT FROM pg_proc
                          WHERE oid = to_regprocedure(signature)
                            AND (prosrc, prosecdef) = (body, security_definer))) AS altered
FROM store.function_set
