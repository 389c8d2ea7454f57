WITH hits AS (
    DELETE FROM store.change_hits WHERE id = $1
)
DELETE FROM store.changes WHERE id = $1
