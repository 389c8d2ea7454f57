-- Fills the month :months_ago with a twelfth of :runs copies of the models, as siteprofd stored
-- them. Only the latest month gets uploads. All is one transaction, so the new partitions need no
-- write-ahead log.
BEGIN;
SET LOCAL work_mem = '256 MB';
SET LOCAL jit = off;
SELECT (date_trunc('month', now()) - :months_ago * interval '1 month')::date AS month,
       (:runs + :months_ago) / 12 AS count,
       (SELECT coalesce(max(job_id), 0) FROM store.jobs) AS last_id,
       (SELECT count(*) FROM model.jobs) AS models \gset
CALL store.add_month(:'month');

CREATE TEMPORARY TABLE copies ON COMMIT DROP AS
SELECT id, id % :models AS number, started_at::date AS day, started_at
FROM generate_series(1, :count) AS place,
LATERAL (SELECT :last_id + place AS id,
                timestamptz :'month' + place * interval '27.9 days' / :count AS started_at) AS one;

INSERT INTO store.jobs (stored_id, filed_on, cluster, job_id, restart_count, uid, user_name,
                        job_name, mode, started_at, ended_at, changes, merged_changes,
                        merged_state, ending, complete, nodes, runs, program, ranks,
                        elapsed_s, cpu_s, account, partition, final_state)
OVERRIDING SYSTEM VALUE
SELECT id, day, cluster, id, 0, uid, user_name,
       job_name, mode, c.started_at, c.started_at + (ended_at - m.started_at), 1, 1,
       merged_state, ending, complete, nodes, runs, program, ranks,
       elapsed_s, cpu_s, 'account' || uid % 40, 'batch', 'COMPLETED'
FROM copies AS c
JOIN model.jobs AS m USING (number)
ORDER BY id;

SELECT format('INSERT INTO store.%1$I (stored_id, filed_on, %3$s) '
              'SELECT id, day, one.* FROM copies JOIN model.jobs AS j USING (number), '
              'LATERAL (SELECT %3$s FROM model.%2$I WHERE stored_id = j.stored_id OFFSET 0) AS one',
              table_name || to_char(date :'month', '_YYYY_MM'), table_name,
              string_agg(quote_ident(column_name), ', '))
FROM information_schema.columns
WHERE table_schema = 'model' AND table_name <> 'jobs'
  AND (table_name <> 'uploads' OR :months_ago = 0)
  AND column_name NOT IN ('stored_id', 'filed_on')
GROUP BY table_name \gexec

SELECT store.add_owners(ids), store.add_daily_facts(ids)
FROM (SELECT array_agg(stored_id) AS ids FROM store.jobs WHERE stored_id > :last_id
      GROUP BY stored_id / 1000) AS batch \g /dev/null
SELECT store.sum_run_days(array_agg(id), 1), store.sum_function_days(array_agg(id), 1)
FROM copies
GROUP BY day \g /dev/null
COMMIT;
