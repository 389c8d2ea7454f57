WITH report AS (
    DELETE FROM store.reports WHERE (stored_id, filed_on) = ($1, $2)
),
functions AS (
    DELETE FROM store.function_profiles WHERE (stored_id, filed_on) = ($1, $2)
),
ranks AS (
    DELETE FROM store.rank_profiles WHERE (stored_id, filed_on) = ($1, $2)
)
DELETE FROM store.runs WHERE (stored_id, filed_on) = ($1, $2)
