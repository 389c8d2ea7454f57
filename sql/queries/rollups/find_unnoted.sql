-- The keys of those of the jobs $1 for which no merge left notes.
SELECT stored_id, filed_on
FROM store.jobs AS j
WHERE stored_id = ANY ($1::bigint[])
  AND NOT EXISTS (SELECT FROM store.reports AS r
                  WHERE (r.stored_id, r.filed_on) = (j.stored_id, j.filed_on) AND notes IS NOT NULL
                  OFFSET 0)
ORDER BY stored_id
