-- The model's runs as jobs of one run each.
INSERT INTO store.jobs (stored_id, filed_on, cluster, job_id, restart_count, uid, user_name,
                        job_name, mode, started_at, ended_at, account, partition, program, ranks)
OVERRIDING SYSTEM VALUE
SELECT id, day, :'cluster', id, 0, uid, 'user' || uid, 'simulated', 'lite', day,
       day + elapsed_ms * interval '1 ms', account, 'partition' || partition, 'program' || program,
       ranks
FROM model.owned_runs
ORDER BY id;

INSERT INTO store.imbalanced_runs
SELECT id, round(cpu_ms / 5), cpu_ms, 1, day, owner_id, 1000 + program, ranks, 0, 'node0'
FROM model.owned_runs
WHERE imbalanced
ORDER BY id;
