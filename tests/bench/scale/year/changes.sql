-- What the detector would have left: a change for every 300 runs, half of them open, each of which
-- hit one to five users; and the points of one long series, all runs of program3 on 32 ranks.
INSERT INTO store.changes (id, series, since_us, found_us, direction, found_by, runs_before, lasted,
                           shift_s, before_s, after_s, low_pct, high_pct, function, library, changed,
                           cluster, program, workload, ranks, threads, nodes, gone_us, listed)
SELECT id, left(md5(id::text), 16), since_us, since_us, CASE id % 4 WHEN 0 THEN -1 ELSE 1 END, 5, 20,
       true, elapsed_ms / 5000, elapsed_ms / 1000, 1.2 * elapsed_ms / 1000, 15, 25, 'shared4',
       'lib1.so',
       jsonb_build_array(jsonb_build_object('kind', 'library', 'name', format('lib%s.so', pair % 50),
                                            'before', 'a1', 'after', 'b2')),
       :'cluster', 'program' || program, md5(pair::text), ranks, 1, nodes,
       CASE id % 4 WHEN 1 THEN since_us + 1e12 END, true
FROM (SELECT id / 300 AS id, 1e6 * date_part('epoch', day) AS since_us, elapsed_ms, pair, program,
             ranks, nodes
      FROM model.owned_runs
      WHERE id % 300 = 0) AS run;

INSERT INTO store.change_hits (id, uid, user_name, account, partition, runs, jobs, first_us, job_after,
                               stored_after, run_after, sees_function, sees_library, changed)
SELECT c.id, uid, user_name, account, partition, 10, 10, since_us, job_id, stored_id, 1, true, true,
       changed
FROM store.changes AS c
CROSS JOIN LATERAL generate_series(0, c.id % 5) AS hit
JOIN store.jobs ON stored_id = 300 * c.id - 10 * hit;

INSERT INTO store.series_points (stored_id, start_us, uid, seconds, elapsed_s, run, ranks, series,
                                 workload, setup, function_keys, function_s)
SELECT id, 1e6 * date_part('epoch', day), uid, elapsed_ms / 1000, elapsed_ms / 1000, 1, ranks,
       '0000000000000003', 'tag:shared', '', array_fill(1, '{16}'), array_fill(1, '{16}')
FROM model.owned_runs
WHERE program = 3 AND size = 1;

INSERT INTO store.runs (stored_id, filed_on, run, program, command, uses_mpi, forked, ranks,
                        ranks_reported, nodes, threads, started_at, samples, elapsed_s)
SELECT id, day, 1, 'program3', 'program3', true, false, ranks, ranks, nodes, 1, day, 0,
       elapsed_ms / 1000
FROM model.owned_runs
WHERE program = 3 AND size = 1;
