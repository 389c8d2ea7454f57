-- Jobs whose merge keeps failing, once their uploads are $1 days old and may go. One that was
-- merged before keeps that report, and the others are deleted.
WITH failing AS (
    SELECT stored_id, merged_changes > 0 AS has_report
    FROM store.jobs
    WHERE merge_due IS NOT NULL AND merge_attempts >= 3
      AND changed_at < now() - $1::integer * interval '1 day'
),
kept AS (
    UPDATE store.jobs
    SET changes = merged_changes, final_changes = merged_changes, merge_due = NULL,
        merge_attempts = 0, rollup_due = true
    WHERE stored_id IN (SELECT stored_id FROM failing WHERE has_report)
)
SELECT store.delete_jobs(array_agg(stored_id)) FROM failing WHERE NOT has_report
