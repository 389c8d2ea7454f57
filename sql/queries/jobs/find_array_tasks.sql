-- The stored jobs that are the tasks of the newest array $6 that the asker may read, each in its
-- latest attempt. $1 to $4 are the asker's scope, and $5 is a cluster or null.
WITH readable AS (
    SELECT stored_id, filed_on, cluster, uid, array_task_id, restart_count, started_at,
           changes, merged_changes, final_changes
    FROM store.jobs
    WHERE array_job_id = $6 AND ($5::text IS NULL OR cluster = $5)
      AND store.may_read_job($1, $2, $3, $4, cluster, uid, account, stored_id)
),
owned AS (
    SELECT *, count(*) OVER twins AS twins, row_number() OVER (twins ORDER BY started_at DESC) AS age
    FROM readable
    WHERE (cluster, uid) = (SELECT cluster, uid FROM readable ORDER BY started_at DESC LIMIT 1)
    WINDOW twins AS (PARTITION BY array_task_id, restart_count)
),
-- An attempt that is there twice shows that Slurm has used the id again, and from when on.
tasks AS (
    SELECT DISTINCT ON (array_task_id) *
    FROM owned
    WHERE started_at >= coalesce((SELECT min(started_at) FROM owned WHERE twins > 1 AND age = 1),
                                 '-infinity')
    ORDER BY array_task_id, started_at DESC
)
-- Those that most need a merge come first.
SELECT stored_id, filed_on, merged_changes < changes AS stale
FROM tasks
ORDER BY final_changes > merged_changes DESC, merged_changes = 0 DESC, stale DESC, stored_id
