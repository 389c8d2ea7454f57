-- Whether the rollups would take longer over what is left than one thread of merges: they have their
-- own jobs to count, up to $1 as in claim_rollups.sql, and then those that are still to be merged.
SELECT NOT EXISTS (
    SELECT FROM store.jobs
    WHERE merge_due <= now()
    ORDER BY merge_due
    OFFSET (SELECT 2 * count(*)
            FROM (SELECT FROM store.jobs
                  WHERE rollup_due AND merged_changes = changes
                    AND changed_at < now() - interval '2 seconds' AND rollup_retry IS NULL
                  ORDER BY stored_id
                  LIMIT $1) AS waiting)
) AS rollups_lag
