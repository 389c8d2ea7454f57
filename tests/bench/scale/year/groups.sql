-- Sums up the facts by account and by program with the daemon's own function. The last batch is
-- small enough to stay in the backlog, which it nearly fills.
SELECT format('SELECT store.sum_by_group(ARRAY(SELECT generate_series(%s::bigint, %s)), 1)',
              min(id), max(id))
FROM model.runs
GROUP BY ceil((:runs - 3999 - id) / 20000.0)
ORDER BY min(id) \gexec
