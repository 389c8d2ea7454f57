-- Locks up to $1 jobs whose rollups are behind. While they are locked no upload can make them
-- stale, and so no merge can change their rows. The pause gives Slurm time to name the account.
SELECT array_agg(stored_id) AS ids, count(*) AS jobs, min(stored_id) AS first_id
FROM (SELECT stored_id
      FROM store.jobs
      WHERE rollup_due AND merged_changes = changes AND changed_at < now() - interval '2 seconds'
        AND (rollup_retry IS NULL OR rollup_retry <= now())
      ORDER BY stored_id
      LIMIT $1
      FOR NO KEY UPDATE SKIP LOCKED) AS due
