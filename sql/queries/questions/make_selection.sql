-- The only way in which a reader's question reaches jobs. $1 to $4 are the asker's scope
-- (sql/functions/1_access), and the rest are the filters.
SELECT selection::text, since, until, jobs, core_hours
FROM (SELECT store.within_scope($1, $2, $3, $4,
                                ROW($5::date, $6::date, $7::text, $8::text, $9::text, $10::text,
                                    $11::text, NULL, NULL, NULL)::public.selection)
      OFFSET 0) AS made (selection)
CROSS JOIN LATERAL public.basis(selection)
