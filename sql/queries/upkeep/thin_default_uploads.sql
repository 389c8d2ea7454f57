-- Retention in the default partitions, job by job. $1 keep_uploads_days
DELETE FROM store.uploads_default AS u
USING store.jobs AS j
WHERE u.stored_id = j.stored_id AND $1::integer > 0
  AND j.changed_at < now() - $1 * interval '1 day' AND j.merged_changes = j.changes
