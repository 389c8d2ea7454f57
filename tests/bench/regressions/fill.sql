-- A simulated year of :runs runs with 3% noise: 2,000 users, 500 programs, and series of 200 runs
-- on average, a few of them with thousands. Every tenth series slows by 20% in some month.
-- Only the tables that regressions read are filled.
BEGIN;
SELECT setseed(0.5);

CREATE TEMPORARY TABLE plan ON COMMIT DROP AS
SELECT id, number, lpad(to_hex(number), 16, '0') AS series, 'program' || number % 500 AS program,
       5000 + (number + id % 3) % 2000 AS uid, started_at, slowed,
       (100 + 20 * slowed::integer) * (1 + 0.06 * (random() + random() + random() - 1.5)) AS seconds
FROM (SELECT id, floor(:runs / 200 * random() ^ 2)::integer AS number,
             now() - interval '365 days' * (1 - id::float8 / :runs) AS started_at
      FROM generate_series(1, :runs) AS id) AS run,
LATERAL (SELECT number % 10 = 0 AND id > :runs / 12 * (2 + number / 10 % 9)) AS story (slowed);

INSERT INTO store.jobs (stored_id, filed_on, cluster, job_id, restart_count, uid, user_name, job_name,
                        mode, started_at, ended_at, account, partition)
OVERRIDING SYSTEM VALUE
SELECT id, started_at, :'cluster', id, 0, uid, 'user' || uid, 'simulated',
       'lite', started_at, started_at, 'account' || uid % 40, 'batch'
FROM plan;

INSERT INTO store.runs (stored_id, filed_on, run, program, command, uses_mpi, forked, ranks,
                        ranks_reported, nodes, threads, started_at, samples, elapsed_s)
SELECT id, started_at, 1, program, program, true, false, 16, 16, 1, 1, started_at, 0, seconds
FROM plan;

INSERT INTO store.setups
VALUES ('false', '{"library libsimulated.so": "01"}'), ('true', '{"library libsimulated.so": "02"}');

INSERT INTO store.series_points
SELECT id, extract(epoch FROM started_at) * 1e6, uid, seconds, seconds, 1, 16, series, series,
       slowed::text::bytea, 'n' || id % 100, ARRAY[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
       ARRAY[seconds - 60, 20, 10, 8, 6, 4, 2, 2, 2, 2, 2, 2]
FROM plan;

ANALYZE;
INSERT INTO store.series_due (series, since_us) SELECT DISTINCT series, 0 FROM plan;
COMMIT;
