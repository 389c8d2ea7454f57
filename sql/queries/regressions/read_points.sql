-- Of the series $1: the $3 runs before $2, and the first $4 from then on.
SELECT start_us, seconds, ranks, function_keys, function_s
FROM ((SELECT *
       FROM store.series_points
       WHERE series = $1 AND start_us < $2
       ORDER BY start_us DESC
       FETCH FIRST $3 ROWS WITH TIES)
      UNION ALL
      (SELECT *
       FROM store.series_points
       WHERE series = $1 AND start_us >= $2
       ORDER BY start_us
       FETCH FIRST $4 ROWS WITH TIES)) AS points
ORDER BY start_us, stored_id, run
