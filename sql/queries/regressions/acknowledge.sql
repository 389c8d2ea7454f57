-- $1 the clusters that the asker is staff of, or null for all, $2 a regression,
-- $3 who acknowledges it, or null to take that back, $4 a note
UPDATE store.changes AS c
SET acknowledged_by = $3,
    acknowledged_at = CASE WHEN $3::text IS NOT NULL THEN now() END,
    note = CASE WHEN $3 IS NOT NULL THEN $4::text END
WHERE id = $2 AND listed AND direction > 0
  AND ($1::text IS NULL OR cluster = ANY (string_to_array($1, ',')))
RETURNING id, store.state_of(c) AS state
