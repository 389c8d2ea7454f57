-- The newest first. Before migration 6 there is no column for the checksum.
SELECT version, to_jsonb(m) ->> 'checksum' AS checksum
FROM store.migrations AS m
ORDER BY version DESC
