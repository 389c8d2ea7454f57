-- $3 a step, or null for all
SELECT body
FROM store.uploads
WHERE (stored_id, filed_on) = ($1, $2)
  AND ($3::bigint IS NULL OR step_id = $3)
ORDER BY step_id, node
