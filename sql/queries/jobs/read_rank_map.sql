-- A run's ranks from $4 to $5 in at most $6 columns, against the $7 functions that take most on any
-- of its ranks, or on the one rank asked for. $3 the run. Figures are rounded as the report's are.
WITH ranks AS (
    SELECT one.*
    FROM store.rank_profiles AS p,
         unnest(p.rank, p.node, p.compute_s, p.mpi_s, p.io_s, p.idle_s, p.core_wait_s,
                p.peak_rss_kib) WITH ORDINALITY
         AS one (rank, node, compute_s, mpi_s, io_s, idle_s, core_wait_s, peak_rss_kib, place)
    WHERE (p.stored_id, p.filed_on, p.run) = ($1, $2, $3) AND one.rank BETWEEN $4 AND $5
),
span AS (
    SELECT min(place)::integer AS low, max(place)::integer AS high,
           (count(*) + $6 - 1) / $6 AS width
    FROM ranks
    HAVING count(*) > 0
),
columns AS (
    SELECT min(rank) AS first, max(rank) AS last, count(*) AS ranks,
           (max(ARRAY[compute_s + io_s + idle_s, -rank]))[2] * -1 AS busiest
    FROM ranks, span
    GROUP BY (place - low) / width
),
functions AS (
    SELECT f.*
    FROM store.function_profiles AS f, span
    WHERE (f.stored_id, f.filed_on, f.run) = ($1, $2, $3) AND f.self_by_rank_s IS NOT NULL
      AND f.self_max_s > 0
    ORDER BY CASE WHEN low = high THEN f.self_by_rank_s[low] ELSE f.self_max_s END DESC, f.place
    LIMIT $7
),
-- OFFSET 0 fetches each array once. Slicing it by column is then much cheaper than grouping.
cells AS (
    SELECT f.place, f.function, f.library, f.function_group, f.self_mean_s, extremes.*
    FROM functions AS f, span,
    LATERAL (SELECT f.self_by_rank_s[low:high] OFFSET 0) AS fetched (by_rank),
    LATERAL (
        SELECT array_agg(floor(least_s::double precision * 1e4 + 0.5) / 1e4 ORDER BY x) AS min_s,
               array_agg(floor(most_s::double precision * 1e4 + 0.5) / 1e4 ORDER BY x) AS max_s
        FROM generate_series(1, high - low + 1, width::integer) AS x,
        LATERAL (SELECT min(self_s), max(self_s)
                 FROM (SELECT unnest(by_rank[x : x + width::integer - 1])) AS one (self_s))
                AS in_column (least_s, most_s)) AS extremes
)
SELECT json_build_object(
    'start', floor(date_part('epoch', r.started_at) * 1e4 + 0.5) / 1e4,
    'columns', (SELECT json_agg(json_build_object(
                           'first', first, 'last', last, 'ranks', c.ranks, 'rank', rank,
                           'node', node, 'compute_s', one.compute_s, 'mpi_s', one.mpi_s,
                           'io_s', one.io_s, 'idle_s', one.idle_s, 'core_wait_s', one.core_wait_s,
                           'peak_rss_kib', peak_rss_kib) ORDER BY first)
                FROM columns AS c
                -- which cannot be planned as a nested loop
                FULL JOIN ranks AS one ON one.rank = c.busiest::integer
                WHERE coalesce(c.ranks, 0) > 0),
    'functions', (SELECT coalesce(json_agg(json_build_object(
                             'name', function, 'library', library, 'group', function_group,
                             'mean_s', self_mean_s, 'min_s', min_s, 'max_s', max_s)
                             ORDER BY place), '[]')
                  FROM cells)) AS answer
FROM store.runs AS r, span
WHERE (r.stored_id, r.filed_on, r.run) = ($1, $2, $3)
