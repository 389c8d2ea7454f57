-- $1 is a change as JSON, with a null id if it is new. Its first run tells of its series.
INSERT INTO store.changes (
    id, series, since_us, found_us, direction, found_by, runs_before, lasted, shift_s,
    unplaced, before_s, after_s, low_pct, high_pct,
    function_key, function, library, function_before_s, function_after_s, changed,
    same_work, other_software, cluster, program, workload, ranks, threads, nodes)
SELECT coalesce(c.id, nextval(pg_get_serial_sequence('store.changes', 'id'))),
       c.series, c.since_us, c.found_us, c.direction, c.found_by, c.runs_before, c.lasted, c.shift_s,
       c.unplaced, c.before_s, c.after_s, c.low_pct, c.high_pct,
       c.function_key, c.function, c.library, c.function_before_s, c.function_after_s, c.changed,
       c.same_work, c.other_software, j.cluster, r.program, p.workload, p.ranks, r.threads,
       least(r.nodes, p.ranks)
FROM jsonb_populate_record(NULL::store.changes, $1) AS c
CROSS JOIN LATERAL (SELECT stored_id, run, workload, ranks
                    FROM store.series_points
                    WHERE series = c.series AND start_us = c.since_us
                    LIMIT 1) AS p
JOIN store.jobs AS j USING (stored_id)
CROSS JOIN LATERAL (SELECT program, threads, nodes
                    FROM store.runs
                    WHERE (stored_id, filed_on, run) = (p.stored_id, j.filed_on, p.run)
                    OFFSET 0) AS r
ON CONFLICT (id) DO UPDATE
SET (since_us, found_us, found_by, runs_before, lasted, shift_s,
     unplaced, before_s, after_s, low_pct, high_pct,
     function_key, function, library, function_before_s, function_after_s, changed,
     same_work, other_software)
  = (excluded.since_us, excluded.found_us, excluded.found_by, excluded.runs_before, excluded.lasted,
     excluded.shift_s, excluded.unplaced, excluded.before_s, excluded.after_s, excluded.low_pct,
     excluded.high_pct, excluded.function_key, excluded.function, excluded.library,
     excluded.function_before_s, excluded.function_after_s, excluded.changed,
     excluded.same_work, excluded.other_software)
