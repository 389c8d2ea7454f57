-- The latest $4 runs of the user $2 in the series $1 that began before $3, oldest first.
SELECT *
FROM (SELECT start_us, seconds, function_keys, function_s, store.traits_of(p) AS traits
      FROM store.series_points AS p
      WHERE (series, uid) = ($1, $2) AND start_us < $3
      ORDER BY start_us DESC
      LIMIT $4) AS latest
ORDER BY start_us
