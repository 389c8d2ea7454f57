-- $3 a step, $4 an array of nodes; each null for all
SELECT body
FROM store.uploads
WHERE (stored_id, filed_on) = ($1, $2)
  AND ($3::bigint IS NULL OR step_id = $3)
  AND ($4::text[] IS NULL OR node = ANY ($4))
ORDER BY step_id, node
