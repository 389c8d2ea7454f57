-- Takes the jobs $1 out of the rollups, and gives the keys of those for which no merge left notes.
SELECT stored_id, filed_on
FROM store.withdraw_facts($1::bigint[])
CROSS JOIN store.jobs AS j
WHERE stored_id = ANY ($1)
  AND NOT EXISTS (SELECT FROM store.reports AS r
                  WHERE (r.stored_id, r.filed_on) = (j.stored_id, j.filed_on) AND notes IS NOT NULL
                  OFFSET 0)
ORDER BY stored_id
