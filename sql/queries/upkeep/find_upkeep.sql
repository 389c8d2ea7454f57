-- What there is to do about partitions. $1 keep_uploads_days, $2 keep_jobs_days; 0 is for ever.
-- A month is kept while any of its jobs has had an upload in that time, or awaits its rollup.
WITH rule (task, days) AS (VALUES ('drop_jobs', $2::integer), ('drop_uploads', $1::integer))
SELECT 'add' AS task, coming::date AS month
FROM generate_series(date_trunc('month', now()), now() + interval '1 month', '1 month') AS coming
WHERE NOT EXISTS (SELECT FROM store.months WHERE month = coming)
  AND NOT EXISTS (SELECT FROM store.uploads_default WHERE filed_on >= coming)
  AND NOT EXISTS (SELECT FROM store.reports_default
                  WHERE filed_on >= coming AND filed_on < coming + interval '1 month')
UNION ALL
SELECT task, month
FROM store.months
JOIN rule ON days > 0 AND (has_uploads OR task = 'drop_jobs')
WHERE CASE WHEN month + interval '1 month' < now() - days * interval '1 day' THEN
    NOT EXISTS (SELECT FROM store.jobs
                WHERE filed_on >= month AND filed_on < month + interval '1 month'
                  AND (changed_at > now() - days * interval '1 day'
                       OR merged_changes < changes OR rollup_due)
                OFFSET 0) END
UNION ALL
SELECT 'thin_default', NULL
WHERE EXISTS (SELECT FROM store.reports_default
              JOIN store.jobs USING (stored_id)
              JOIN rule ON days > 0 AND changed_at < now() - days * interval '1 day'
              WHERE merged_changes = changes AND NOT rollup_due
                AND (task = 'drop_jobs'
                     OR stored_id IN (SELECT stored_id FROM store.uploads_default)))
UNION ALL
SELECT 'abandon', NULL
WHERE EXISTS (SELECT FROM store.jobs
              JOIN rule ON days > 0 AND changed_at < now() - days * interval '1 day'
              WHERE merge_due IS NOT NULL AND merge_attempts >= 3)
ORDER BY task, month
LIMIT 1
