-- Takes the job that has waited longest; with $1, of those in which a step has ended. If that is a
-- small one, it also takes the small ones among the first $2. A job whose merge has failed is taken
-- alone, so that it cannot hold up others.
--
-- Should a merge fail, or this daemon die, it falls due again, and the later the longer it has been
-- failing.
WITH due AS MATERIALIZED (
    SELECT stored_id, row_number() OVER (ORDER BY merge_due) AS turn,
           merge_attempts = 0
           AND (SELECT count(*) <= 16 AND sum(bytes) <= 256 * 1024
                FROM (SELECT octet_length(body) AS bytes
                      FROM store.uploads
                      WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on)
                      LIMIT 17) AS upload) AS small
    FROM (SELECT stored_id, filed_on, merge_due, merge_attempts
          FROM store.jobs
          WHERE merge_due <= now() AND (NOT $1::boolean OR final_changes > merged_changes)
          ORDER BY merge_due
          LIMIT $2
          FOR NO KEY UPDATE SKIP LOCKED) AS j
)
UPDATE store.jobs
SET merge_due = now() + greatest(interval '1 minute', now() - changed_at),
    merge_attempts = merge_attempts + 1,
    -- Steps that end during this merge must not count its wait as theirs.
    stale_since = CASE WHEN final_changes > merged_changes THEN now() ELSE stale_since END
WHERE stored_id = ANY (ARRAY(SELECT stored_id
                             FROM due
                             WHERE turn = 1 OR (small AND (SELECT small FROM due WHERE turn = 1))))
RETURNING stored_id, changes
