-- Returns once the upload of the job $1, $2 for the step $3 and the node $4 is on the disk. Locking a
-- row is written to the log, so this commit waits for the log, and with it for all that came before.
SELECT FROM store.uploads
WHERE (stored_id, filed_on, step_id, node) = ($1, $2, $3, $4)
FOR KEY SHARE
