-- The only way in which a reader reaches a job. $1 to $4 are the asker's scope (sql/functions/1_access),
-- and the rest is the search. A null parameter does not restrict. $14 names the size to sort
-- by; without it the newest come first. It is planned anew each time, so that an index fits.
WITH visible AS NOT MATERIALIZED (
    SELECT *, store.slurm_state(final_state, script_running, has_script) AS slurm_state,
           CASE $14::text WHEN 'cpu_s' THEN coalesce(cpu_s, -1)
                          WHEN 'elapsed_s' THEN coalesce(elapsed_s, -1) END AS size
    FROM store.jobs
    WHERE store.may_read_job($1, $2, $3, $4, cluster, uid, account, stored_id)
),
matching AS NOT MATERIALIZED (
    SELECT *
    FROM visible
    WHERE ($5::text IS NULL OR cluster = $5)
      AND ($6::text IS NULL OR user_name = $6
           OR uid = CASE WHEN $6 ~ '^[0-9]{1,10}$' THEN $6::bigint END)
      AND ($7::bigint IS NULL OR job_id = $7)
      AND ($8::bigint IS NULL OR array_job_id = $8)
      AND ($9::bigint IS NULL OR array_task_id = $9)
      AND ($10::bigint IS NULL OR restart_count = $10)
      AND ($11::bigint IS NULL OR stored_id = $11)
      AND ($12::bigint IS NULL OR $14 IS NOT NULL
           OR (started_at, stored_id)
              < ((SELECT started_at FROM visible WHERE stored_id = $12), $12))
      AND ($12 IS NULL OR $14 IS NULL
           OR (size, stored_id) < ((SELECT size FROM visible WHERE stored_id = $12), $12))
      AND ($15::bigint IS NULL OR job_id = $15 OR array_job_id = $15)
      AND ($17::text IS NULL OR coalesce(slurm_state, merged_state) = $17)
      AND ($18::bigint IS NULL OR started_at >= to_timestamp($18))
      AND ($19::bigint IS NULL OR started_at < to_timestamp($19))
      AND ($20::text IS NULL OR strpos(lower(job_name), lower($20)) > 0)
      AND ($21::boolean IS NULL OR complete = $21)
      AND ($22::text IS NULL OR account = $22)
      AND ($23::text IS NULL OR partition = $23)
),
-- A job's row names the program of its largest run, and its facts name the others.
page AS (
    (SELECT *
     FROM matching
     WHERE $16::text IS NULL OR program = $16
     ORDER BY size DESC, CASE WHEN $14 IS NULL THEN started_at END DESC, stored_id DESC
     LIMIT $13)
    UNION ALL
    (SELECT *
     FROM matching
     WHERE program <> $16
       AND stored_id IN (SELECT f.stored_id
                         FROM store.owners AS o
                         JOIN store.facts AS f USING (owner_id)
                         WHERE o.program = $16 AND NOT f.is_first)
     ORDER BY size DESC, CASE WHEN $14 IS NULL THEN started_at END DESC, stored_id DESC
     LIMIT $13)
)
SELECT stored_id, filed_on, slurm_state,
       merged_changes < changes AS stale,
       json_build_object(
           'id', job_id,
           'stored_id', stored_id,
           'array_job_id', array_job_id,
           'array_task_id', array_task_id,
           'restart_count', restart_count,
           'cluster', cluster,
           'name', job_name,
           'user', user_name,
           'uid', uid,
           'mode', mode,
           'account', account,
           'partition', partition,
           'state', coalesce(slurm_state, merged_state),
           'complete', complete,
           -- Rounded as the report is.
           'start', floor(date_part('epoch', started_at) * 1e4 + 0.5) / 1e4,
           'end', floor(date_part('epoch', ended_at) * 1e4 + 0.5) / 1e4,
           'elapsed_s', elapsed_s,
           'cpu_s', cpu_s,
           'nodes', nodes,
           'runs', runs,
           'program', program,
           'ranks', ranks,
           'verdict', verdict,
           'finding', finding,
           'shares', shares,
           'parallel_pct', parallel_pct,
           'program_failed', program_failed) AS summary
FROM page
LEFT JOIN LATERAL (
    SELECT CASE WHEN time_s > 0 THEN json_build_object(
               'compute_pct', round((100 * compute_s / time_s)::numeric, 1),
               'mpi_pct', round((100 * mpi_s / time_s)::numeric, 1),
               'io_pct', round((100 * io_s / time_s)::numeric, 1),
               'idle_pct', round((100 * idle_s / time_s)::numeric, 1)) END AS shares,
           CASE WHEN uses_mpi AND ranks_reported > 1 THEN parallel_pct END AS parallel_pct
    FROM store.runs AS r
    WHERE (r.stored_id, r.filed_on, r.run) = (page.stored_id, page.filed_on, 1)
    LIMIT 1
) AS largest ON true
ORDER BY size DESC, CASE WHEN $14 IS NULL THEN started_at END DESC, stored_id DESC
LIMIT $13
