-- The report over the stored jobs $1, which are an array's tasks; docs/api.md describes it.
WITH stored AS (
    SELECT j.stored_id, j.filed_on, array_task_id AS task, program, ending, elapsed_s, cpu_s,
           merged_changes < changes AS stale, merged_state, started_at, ended_at,
           coalesce(store.slurm_state(final_state, script_running, has_script), merged_state,
                    'RUNNING') AS state
    FROM store.jobs AS j
    WHERE stored_id = ANY ($1::bigint[])
),
-- Slurm may tell of a task's end while its last profile still waits on the node.
tasks AS (
    SELECT *, stale OR (state = 'COMPLETED' AND merged_state = 'RUNNING') AS behind
    FROM stored
),
whole AS (
    SELECT task FROM tasks WHERE state = 'COMPLETED' AND elapsed_s IS NOT NULL AND NOT behind
),
-- A task that runs, has failed or is known only in part would pass for a quick one.
basis AS (
    SELECT *, row_number() OVER (ORDER BY task) - 1 AS place, count(*) OVER () AS total
    FROM tasks
    WHERE elapsed_s IS NOT NULL AND ((state = 'COMPLETED' AND NOT behind) OR NOT EXISTS (TABLE whole))
),
figures AS (
    SELECT task, figure.*
    FROM basis
    CROSS JOIN LATERAL (
        VALUES ('elapsed_s', elapsed_s),
               ('cpu_s', cpu_s),
               ('peak_rss_kib', (SELECT max(kib)
                                 FROM store.rank_profiles AS p, unnest(p.peak_rss_kib) AS kib
                                 WHERE (p.stored_id, p.filed_on) = (basis.stored_id, basis.filed_on)))
    ) AS figure (name, value)
    WHERE value IS NOT NULL
),
spreads AS (
    SELECT name, min(value), percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS median, max(value),
           (array_agg(task ORDER BY value, task))[1] AS min_task,
           (array_agg(task ORDER BY value DESC, task))[1] AS max_task
    FROM figures
    GROUP BY name
),
-- 1.4826 times the median distance from the median is a standard deviation that outliers leave alone.
usual AS (
    SELECT median,
           greatest(4 * 1.4826 * percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(elapsed_s - median)),
                    0.25 * median, 1) AS margin
    FROM basis, spreads
    WHERE name = 'elapsed_s' AND EXISTS (TABLE whole)
    GROUP BY median
    HAVING count(*) >= 4
),
outliers AS (
    SELECT tasks.*, median
    FROM tasks, usual
    WHERE (state IN ('COMPLETED', 'RUNNING') AND elapsed_s > median + margin)
       OR (state = 'COMPLETED' AND NOT behind AND elapsed_s < median - margin)
),
listed AS (
    SELECT * FROM outliers ORDER BY abs(elapsed_s - median) DESC, task LIMIT 20
),
sample AS (
    SELECT stored_id, filed_on, task FROM basis WHERE place * 1000 % total < 1000
),
times AS (
    SELECT one.task, f.*
    FROM (TABLE sample UNION SELECT stored_id, filed_on, task FROM listed) AS one
    CROSS JOIN LATERAL (
        SELECT function, library, sum(self_mean_s) AS self_s
        FROM store.function_profiles AS p
        WHERE (p.stored_id, p.filed_on) = (one.stored_id, one.filed_on)
        GROUP BY function, library
    ) AS f
),
typical AS (
    SELECT task FROM sample JOIN basis USING (task), usual ORDER BY abs(elapsed_s - median), task LIMIT 1
),
-- How much of an outlier's distance from the median each function makes up. A sleep between two
-- programs is in none.
causes AS (
    SELECT listed.task, function,
           sum(CASE times.task WHEN listed.task THEN self_s ELSE -self_s END)
               / (elapsed_s - median) AS share
    FROM listed
    CROSS JOIN typical
    JOIN times ON times.task IN (listed.task, typical.task)
    GROUP BY listed.task, function, library, elapsed_s, median
),
heaviest AS (
    SELECT function, library, sum(self_s) / nullif(sum(sum(self_s)) OVER (), 0) AS share
    FROM times
    JOIN sample USING (task)
    GROUP BY function, library
    ORDER BY sum(self_s) DESC, function, library
    LIMIT 10
),
-- A task without the function has spent no time in it.
functions AS (
    SELECT function, library, share, spread.*
    FROM heaviest AS h
    CROSS JOIN LATERAL (
        SELECT min(self_s), percentile_cont(0.5) WITHIN GROUP (ORDER BY self_s) AS median, max(self_s),
               (array_agg(task ORDER BY self_s, task))[1] AS min_task,
               (array_agg(task ORDER BY self_s DESC, task))[1] AS max_task
        FROM (SELECT task, coalesce(t.self_s, 0) AS self_s
              FROM sample
              LEFT JOIN (SELECT task, self_s
                         FROM times
                         WHERE function = h.function AND library IS NOT DISTINCT FROM h.library) AS t
                  USING (task)) AS each_task
    ) AS spread
    WHERE share > 0
)
SELECT json_build_object(
    'id', j.array_job_id,
    'cluster', j.cluster,
    'name', j.job_name,
    'user', j.user_name,
    'uid', j.uid,
    'program', (SELECT mode() WITHIN GROUP (ORDER BY program) FROM tasks),
    'start', (SELECT round(extract(epoch FROM min(started_at)), 4) FROM tasks),
    'end', (SELECT round(extract(epoch FROM max(ended_at)), 4) FROM tasks),
    'cpu_s', (SELECT round(sum(cpu_s)::numeric, 4) FROM tasks),
    'tasks', (SELECT count(*) FROM tasks),
    'tasks_behind', (SELECT count(*) FROM tasks WHERE behind),
    'states', (SELECT json_agg(counted ORDER BY tasks DESC, state)
               FROM (SELECT state, count(*) AS tasks FROM tasks GROUP BY state) AS counted),
    'basis', (SELECT json_build_object('tasks', count(*), 'completed', EXISTS (TABLE whole))
              FROM basis),
    'spread', (SELECT coalesce(json_object_agg(name, to_jsonb(spreads) - 'name'), '{}') FROM spreads),
    'functions', (SELECT coalesce(json_agg(json_build_object(
                             'name', function, 'library', library,
                             'share_pct', round(100 * share::numeric, 4),
                             'self_s', to_jsonb(functions) - '{function, library, share}'::text[])
                         ORDER BY share DESC, function, library), '[]')
                  FROM functions),
    'outlier_count', CASE WHEN EXISTS (TABLE usual) THEN (SELECT count(*) FROM outliers) END,
    'outliers', (SELECT coalesce(json_agg(json_build_object(
                            'task', task, 'state', state, 'elapsed_s', elapsed_s,
                            'change_pct', round((100 * elapsed_s / nullif(median, 0) - 100)::numeric, 4),
                            'node', (SELECT node[1]
                                     FROM store.rank_profiles AS p
                                     WHERE (p.stored_id, p.filed_on, p.run)
                                           = (listed.stored_id, listed.filed_on, 1)),
                            'function', (SELECT function
                                         FROM causes
                                         WHERE causes.task = listed.task AND share >= 0.5
                                         ORDER BY share DESC, function
                                         LIMIT 1))
                        ORDER BY abs(elapsed_s - median) DESC, task), '[]')
                 FROM listed),
    'failed', (SELECT coalesce(json_agg(failed ORDER BY task), '[]')
               FROM (SELECT task, state, elapsed_s, ending
                     FROM tasks
                     WHERE state NOT IN ('COMPLETED', 'RUNNING')
                     ORDER BY task
                     LIMIT 20) AS failed)) AS answer
FROM store.jobs AS j
WHERE stored_id = ($1::bigint[])[1]
