-- Adds the jobs $1 to the rollups, or with $2 = -1 takes them out. Only those marked rolled_up count.
-- OFFSET 0 makes each job's rows an index look-up, whatever the statistics say.
WITH counted AS (
    SELECT stored_id, filed_on, j.cluster, j.uid, j.user_name, j.rolled_account AS account,
           r.run, r.program, r.ranks, r.cpu_s
    FROM store.jobs AS j
    CROSS JOIN LATERAL (SELECT run, program, ranks, cpu_s
                        FROM store.runs
                        WHERE (stored_id, filed_on) = (j.stored_id, j.filed_on)
                        OFFSET 0) AS r
    WHERE stored_id = ANY ($1::bigint[]) AND j.rolled_up
),
by_run AS (
    INSERT INTO store.run_days AS old
    SELECT filed_on, cluster, uid, user_name, account, program,
           sha256(convert_to((cluster, uid, user_name, account, program)::text, 'UTF8')),
           $2::integer * count(*), $2 * sum(ranks), $2 * coalesce(sum(cpu_s::numeric), 0)
    FROM counted
    GROUP BY filed_on, cluster, uid, user_name, account, program
    ON CONFLICT (day, key) DO UPDATE
    SET runs = old.runs + excluded.runs,
        ranks = old.ranks + excluded.ranks,
        cpu_s = old.cpu_s + excluded.cpu_s
)
INSERT INTO store.function_days AS old
SELECT filed_on, cluster, uid, user_name, account, program, function, library, function_group,
       sha256(convert_to((cluster, uid, user_name, account, program,
                          function, library, function_group)::text, 'UTF8')),
       $2 * count(*), $2 * coalesce(sum(all_threads_cpu_s::numeric), 0)
FROM counted AS c
CROSS JOIN LATERAL (SELECT function, library, function_group, all_threads_cpu_s
                    FROM store.function_profiles
                    WHERE (stored_id, filed_on, run) = (c.stored_id, c.filed_on, c.run)
                    OFFSET 0) AS f
GROUP BY filed_on, cluster, uid, user_name, account, program, function, library, function_group
ON CONFLICT (day, key) DO UPDATE
SET runs = old.runs + excluded.runs,
    cpu_s = old.cpu_s + excluded.cpu_s
