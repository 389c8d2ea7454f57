-- The traits of the series $1's last $3 runs before $2, and of its first $3 from then on, within
-- the times $4 and $5.
SELECT (SELECT jsonb_agg(traits)
        FROM (SELECT store.traits_of(p) AS traits
              FROM store.series_points AS p
              WHERE series = $1 AND start_us >= $4 AND start_us < $2
              ORDER BY start_us DESC
              LIMIT $3) AS runs) AS before,
       (SELECT jsonb_agg(traits)
        FROM (SELECT store.traits_of(p) AS traits
              FROM store.series_points AS p
              WHERE series = $1 AND start_us >= $2 AND start_us <= $5
              ORDER BY start_us
              LIMIT $3) AS runs) AS after
