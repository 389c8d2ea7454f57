-- A simulated center for :runs runs in the 365 days up to today: docs/scale.md describes it.
-- Items are numbered by ranges, so that facts.sql can work out their ids.
CREATE SCHEMA model;
SELECT setseed(0.5);

-- The low numbers are the likely ones.
CREATE FUNCTION model.skewed(most integer) RETURNS integer LANGUAGE sql
RETURN floor(power(most + 1, random()))::integer;

CREATE FUNCTION model.even(most integer) RETURNS integer LANGUAGE sql
RETURN 1 + floor(most * random())::integer;

-- Each user has three programs. The first 500 pairs see to it that every program is used.
CREATE TABLE model.pairs AS
SELECT pair, 5001 + pair % 2000 AS uid,
       CASE WHEN pair < 500 THEN pair + 1 ELSE model.skewed(500) END AS program,
       model.skewed(4) AS partition
FROM generate_series(0, 5999) AS pair;

-- A user runs a program one to seven times on a day, mostly on one partition.
CREATE TABLE model.runs AS
SELECT row_number() OVER (ORDER BY day, burst) AS id, day, pair, uid, program, partition,
       nodes, size, round(1000 * exp(3 + 6 * random())) AS elapsed_ms,
       random() < 0.25 AS imbalanced, random() < 0.1 AS one_off
FROM (SELECT burst, day, pair, uid, program,
             CASE WHEN random() < 0.9 THEN partition ELSE model.even(4) END AS partition,
             CASE WHEN program % 10 IN (1, 2, 3) THEN 1 << size ELSE 1 END AS nodes, size
      FROM (SELECT burst, current_date - 365 + model.even(365) AS day, model.even(3) AS size,
                   CASE WHEN burst < 6000 THEN burst
                        ELSE floor(6000 * random() ^ 2)::integer END AS pair
            FROM generate_series(0, :runs / 4 + 7) AS burst) AS bursts
      JOIN model.pairs USING (pair)
      CROSS JOIN LATERAL generate_series(0, burst % 7)
      ORDER BY burst
      LIMIT :runs) AS drawn;

CREATE TABLE model.owners AS
SELECT pair, partition, account,
       store.owner_id(:'cluster', 'partition' || partition, account, uid, 'user' || uid,
                      'program' || program) AS owner_id
FROM (SELECT DISTINCT pair, partition, uid, program,
             'account' || floor(power(201, (uid - 5001) / 2000.0)) AS account
      FROM model.runs) AS used;

INSERT INTO store.items (item_id, topic, key, names, family, cores) OVERRIDING SYSTEM VALUE
SELECT id, topic::store.topic, store.key_of(topic || names), names, family, cores
FROM (SELECT n, 'finding', ARRAY[id], NULL::bigint, NULL::integer
      FROM unnest('{rank-imbalance, idle-cores, mpi-bound, reference-blas}'::text[])
           WITH ORDINALITY AS finding (id, n)
      UNION ALL
      SELECT 1000 + p, 'imbalance', ARRAY['kernel' || 25 * p, 'program' || p], NULL, NULL
      FROM generate_series(1, 500) AS p
      UNION ALL
      SELECT 10000 + n, 'node',
             ARRAY['node' || n / 16, :'cluster', (n / 2 % 8)::text, repeat('slow', n % 2)], NULL, NULL
      FROM generate_series(0, 15999) AS n
      UNION ALL
      SELECT 30000 + n, 'call', ARRAY['MPI_Call' || n % 4, 'step' || n, 'program' || n / 4], NULL, NULL
      FROM generate_series(4, 2003) AS n
      UNION ALL
      SELECT 40000 + n, 'library',
             ARRAY[format('/opt/%s/lib%s.so', n, n / 4), format('lib%s.so', n / 4), md5(n::text)],
             NULL, NULL
      FROM generate_series(0, 199) AS n
      UNION ALL
      SELECT 41000 + pair, 'library',
             ARRAY[format('/home/user%s/program%s', uid, program), 'program' || program,
                   md5('program' || pair)], NULL, NULL
      FROM model.pairs
      UNION ALL
      SELECT 50000 + n, 'function', ARRAY['shared' || n, format('lib%s.so', n / 4), 'ETC'], NULL, NULL
      FROM generate_series(0, 199) AS n
      UNION ALL
      SELECT 60000 + n, 'function', ARRAY['kernel' || n, 'program' || n / 25, 'USER'], NULL, NULL
      FROM generate_series(25, 12524) AS n
      UNION ALL
      SELECT 100000 + 4 * pair + size, 'workload',
             ARRAY['program' || program, md5(pair::text), 'Simulated CPU', '1', (16 << size)::text],
             100000 + 4 * pair, 16 << size
      FROM model.pairs, generate_series(1, 3) AS size
      UNION ALL
      SELECT 200000 + id, 'workload',
             ARRAY['program' || program, md5('once' || id), 'Simulated CPU', '1', (16 << size)::text],
             NULL, NULL
      FROM model.runs
      WHERE one_off) AS item (id, topic, names, family, cores);

SELECT setval(pg_get_serial_sequence('store.items', 'item_id'), 200000 + :runs),
       setval(pg_get_serial_sequence('store.jobs', 'stored_id'), :runs);

CREATE VIEW model.owned_runs AS
SELECT id, day, pair, uid, program, partition, account, owner_id, nodes, size, elapsed_ms,
       imbalanced, one_off, 16 << size AS ranks, elapsed_ms * (16 << size) AS cpu_ms
FROM model.runs
JOIN model.owners USING (pair, partition);

ANALYZE;
