-- $3 the notes of the job $1, $2
UPDATE store.reports SET notes = $3 WHERE (stored_id, filed_on) = ($1, $2)
