SELECT id, since_us, found_us, direction, found_by
FROM store.changes
WHERE series = $1
ORDER BY since_us
