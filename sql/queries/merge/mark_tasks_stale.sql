-- Has those of the stored jobs $1 merged again that still have their uploads, and counts them. They are
-- locked in order, so that two such requests cannot each wait for the other.
WITH marked AS (
    UPDATE store.jobs
    SET changes = changes + 1, final_changes = changes + 1, merge_due = now()
    WHERE stored_id = ANY (ARRAY(SELECT stored_id
                                 FROM store.jobs AS j
                                 WHERE stored_id = ANY ($1::bigint[])
                                   AND EXISTS (SELECT FROM store.uploads
                                               WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on))
                                 ORDER BY stored_id
                                 FOR NO KEY UPDATE))
    RETURNING stored_id
)
SELECT count(*) AS tasks FROM marked
