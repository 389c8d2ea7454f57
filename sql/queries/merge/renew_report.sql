-- $3 the report
WITH report AS (
    UPDATE store.reports SET report = $3 WHERE (stored_id, filed_on) = ($1, $2)
)
UPDATE store.jobs SET reported_at = now() WHERE stored_id = $1
