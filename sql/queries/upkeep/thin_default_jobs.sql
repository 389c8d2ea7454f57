-- $1 keep_jobs_days
SELECT store.delete_jobs(array_agg(stored_id))
FROM store.reports_default
JOIN store.jobs USING (stored_id)
WHERE $1::integer > 0 AND changed_at < now() - $1 * interval '1 day'
  AND merged_changes = changes AND NOT rollup_due
