-- The only way in which a reader's question reaches jobs. $1 to $4 are the asker's scope
-- (ingest/auth/access.c), and the rest are the filters. A link to one job, $3, opens nothing here.
SELECT selection::text, since, until, jobs, core_hours
FROM (SELECT ROW($5::date, $6::date, $7::text, $8::text, $9::text, $10::text, $11::text,
                 CASE WHEN $3::bigint IS NULL THEN string_to_array($1::text, ',') ELSE '{}' END,
                 $2::bigint, string_to_array($4::text, ','))::public.selection) AS made (selection)
CROSS JOIN LATERAL public.basis(selection)
