-- What read_uploads.sql would give for the same parameters. It reads no body.
SELECT count(*) AS uploads, sum(octet_length(body)) AS bytes, max(octet_length(body)) AS largest,
       bool_or(final AND received_at > now() - interval '10 seconds') AS just_ended
FROM store.uploads
WHERE (stored_id, filed_on) = ($1, $2)
  AND ($3::bigint IS NULL OR step_id = $3)
  AND ($4::text[] IS NULL OR node = ANY ($4))
