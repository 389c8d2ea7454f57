-- The facts of the model's runs from :first to :last. The node node7 computes a quarter slower, and
-- the first ranks of program2 have half as much again to do.
SELECT setseed(1.0 / :first);

INSERT INTO store.facts
SELECT id, owner_id, day, true, id % 200 > 0, 1, cpu_ms, cpu_ms - mpi_ms, mpi_ms, 0, 0, lost_ms, 0,
       lost_ms, ranks, (id % 200 = 0)::integer, round(cpu_ms / 10), id % 3, id % 5,
       round(cpu_ms / 50), round(cpu_ms / 200),
       ARRAY[1, 1 + f, 1 + f + i, w, w + 1, w + 1 + c, w + 7 + c, w + 37 + c],
       findings || imbalances || node_items || workload || calls || libraries || functions,
       array_fill(round(cpu_ms / 5), ARRAY[f + i]) || node_ms || elapsed_ms
           || ARRAY(SELECT round(cpu_ms * share * (0.5 + random()))
                    FROM unnest(shares[5 - c:]) AS share),
       array_fill(cpu_ms, ARRAY[f + i]) || array_fill(16 * elapsed_ms, ARRAY[n]) || 1::float8
FROM (SELECT * FROM model.owned_runs WHERE id BETWEEN :first AND :last ORDER BY id) AS run
CROSS JOIN (SELECT '{0.1, 0.05, 0.03, 0.02, 0.4, 0.2, 0.2, 0.1, 0.05, 0.05}'::float8[]
                   || ARRAY(SELECT (0.25 / place)::float8 FROM generate_series(30, 1, -1) AS place)
            OFFSET 0) AS weights (shares)
CROSS JOIN LATERAL (
    SELECT CASE WHEN imbalanced THEN ARRAY[1] WHEN pair % 10 = 0 THEN ARRAY[2 + pair % 3] END,
           CASE WHEN imbalanced THEN ARRAY[1000 + program] END,
           (CASE WHEN one_off THEN 200000 + id ELSE 100000 + 4 * pair + size END)::integer,
           CASE WHEN program % 10 < 7
                THEN ARRAY(SELECT generate_series(30000 + 4 * program, 30003 + 4 * program)) END,
           ARRAY[41000 + pair, 40000, 40004 + pair % 3, 40008 + pair % 4, 40012 + program % 40,
                 40052 + program % 148],
           ARRAY(SELECT generate_series(60000 + 25 * program + id::integer % 6,
                                        60019 + 25 * program + id::integer % 6))
               || ARRAY(SELECT generate_series(50010 + program % 38 * 5, 50014 + program % 38 * 5))
               || ARRAY(SELECT generate_series(50000 + pair % 6, 50004 + pair % 6)),
           CASE WHEN imbalanced THEN round(cpu_ms / 5) ELSE 0 END,
           CASE WHEN program % 10 < 7 THEN round(cpu_ms / 5) ELSE 0 END
    OFFSET 0
) AS listed (findings, imbalances, workload, calls, libraries, functions, lost_ms, mpi_ms)
CROSS JOIN LATERAL (
    SELECT array_agg(10000 + 16 * node + 2 * part + (ratio > 1.1)::integer),
           array_agg(round(16 * elapsed_ms * ratio))
    FROM (SELECT part, node,
                 (0.97 + 0.06 * random()) * CASE WHEN node = 7 THEN 1.25 ELSE 1 END
                     * CASE WHEN program = 2 AND part = 0 THEN 1.5 ELSE 1 END AS ratio
          FROM generate_series(0, nodes - 1) AS part
          CROSS JOIN LATERAL (SELECT (abs(hashint8(id) / 2) + part) % 1000) AS placed (node)
          WHERE nodes > 1) AS compared
) AS compared (node_items, node_ms)
CROSS JOIN LATERAL (
    SELECT *, 1 + f + i + n AS w
    FROM (SELECT num_nonnulls(findings) AS f, imbalanced::integer AS i,
                 CASE WHEN nodes > 1 THEN nodes ELSE 0 END AS n, 4 * num_nonnulls(calls) AS c) AS one
) AS counts;
