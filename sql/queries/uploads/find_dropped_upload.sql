-- Returns a row if retention has dropped this snapshot, or a later one.
SELECT FROM store.dropped_uploads
WHERE (cluster, job_id, restart_count, uid, step_id, node) = ($1, $2, $3, $4, $5, $6)
  AND started_at = timestamptz 'epoch' + $7::bigint * interval '1 microsecond'
  AND (sequence, final) >= ($8, $9)
LIMIT 1
