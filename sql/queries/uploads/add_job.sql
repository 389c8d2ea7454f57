-- $1 to $8 are those of match_job.sql.
INSERT INTO store.jobs (cluster, job_id, restart_count, array_job_id, array_task_id, uid,
                        started_at, ended_at, user_name, job_name, mode, filed_on, slurm_due)
SELECT $1, $2, $3, $4, $5, $6, started_at, ended_at, $9, $10, $11,
       least(started_at, now())::date, now()
FROM (SELECT timestamptz 'epoch' + $7::bigint * interval '1 microsecond' AS started_at,
             timestamptz 'epoch' + $8::bigint * interval '1 microsecond' AS ended_at) AS times
RETURNING stored_id, filed_on
