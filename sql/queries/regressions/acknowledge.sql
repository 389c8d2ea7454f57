-- $1 to $4 the asker's scope, which must hold everybody's jobs on the regression's cluster,
-- $5 a regression, $6 who acknowledges it, or null to take that back, $7 a note.
-- A further acknowledgement leaves the first as it is, and adds its note under its own name.
UPDATE store.changes AS c
SET acknowledged_by = CASE WHEN $6::text IS NOT NULL THEN coalesce(acknowledged_by, $6) END,
    acknowledged_at = CASE WHEN $6 IS NOT NULL THEN coalesce(acknowledged_at, now()) END,
    note = CASE WHEN $6 IS NULL THEN NULL
                WHEN acknowledged_by IS NULL THEN $7::text
                WHEN $7 IS NULL OR right(note, length($7)) = $7 THEN note
                ELSE concat_ws('; ', note, $6 || ': ' || $7) END
WHERE id = $5 AND listed AND direction > 0
  AND store.may_read_job($1, $2, $3, $4, cluster, uid => NULL, account => NULL, stored_id => NULL)
RETURNING id, store.state_of(c) AS state
