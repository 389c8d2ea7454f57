-- $3 a step, or null for all; $4 and $5 the step and node of the last one read; $6 how many
SELECT body
FROM store.uploads
WHERE (stored_id, filed_on) = ($1, $2)
  AND ($3::bigint IS NULL OR step_id = $3)
  AND (step_id, node) > ($4, $5)
ORDER BY step_id, node
LIMIT $6
