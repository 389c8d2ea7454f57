-- Before retention drops uploads: those of the month $1, or if that is null those in the default
-- partition whose jobs have had none for $2 days.
INSERT INTO store.dropped_uploads
SELECT job_id, restart_count, uid, step_id, u.started_at, sequence, final, cluster, user_name, node
FROM store.uploads AS u
JOIN store.jobs AS j USING (stored_id)
WHERE CASE WHEN $1::date IS NULL
           THEN u.tableoid = 'store.uploads_default'::regclass AND merged_changes = changes
                AND changed_at < now() - $2::integer * interval '1 day'
           ELSE u.filed_on >= $1 AND u.filed_on < $1 + interval '1 month' END
