-- Takes the jobs $1 out of the rollups, and gives their keys and whether a merge left their notes.
SELECT stored_id, filed_on,
       EXISTS (SELECT FROM store.reports AS r
               WHERE (r.stored_id, r.filed_on) = (j.stored_id, j.filed_on) AND notes IS NOT NULL
               OFFSET 0) AS noted
FROM store.withdraw_facts($1::bigint[])
CROSS JOIN store.jobs AS j
WHERE stored_id = ANY ($1)
ORDER BY stored_id
