-- Adds the facts of the job $1, $2 by the notes that its merge left, which are then not needed.
WITH used AS (
    UPDATE store.reports SET notes = NULL WHERE (stored_id, filed_on) = ($1, $2)
)
SELECT store.add_facts(stored_id, notes::jsonb)
FROM store.reports
WHERE (stored_id, filed_on) = ($1, $2)
