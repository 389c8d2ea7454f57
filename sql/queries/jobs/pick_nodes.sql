-- The nodes whose uploads stand for a run, and one rank on them by which the run is known again.
-- $3 the run, $4 one rank or null for all, $5 at most so many nodes, picked evenly
WITH ranks AS (
    SELECT one.*
    FROM store.rank_profiles AS p,
         unnest(p.rank, p.node, p.elapsed_s, p.cpu_s) AS one (rank, node, elapsed_s, cpu_s)
    WHERE (p.stored_id, p.filed_on, p.run) = ($1, $2, $3)
      AND ($4::integer IS NULL OR one.rank = $4)
),
nodes AS (
    SELECT node, row_number() OVER (ORDER BY min(rank)) - 1 AS place, count(*) OVER () AS nodes
    FROM ranks
    GROUP BY node
)
SELECT (SELECT array_agg(node) FROM nodes WHERE place * $5 % nodes < $5) AS nodes,
       r.program, date_part('epoch', r.started_at) AS start,
       first_rank.rank, first_rank.node, first_rank.elapsed_s, first_rank.cpu_s
FROM store.runs AS r,
     (SELECT * FROM ranks ORDER BY rank LIMIT 1) AS first_rank
WHERE (r.stored_id, r.filed_on, r.run) = ($1, $2, $3)
