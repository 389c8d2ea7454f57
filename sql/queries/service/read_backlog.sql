-- A running job's next merge is no backlog until it is nearly due.
SELECT (SELECT count(*)
        FROM store.jobs
        WHERE merge_due IS NOT NULL
          AND (merge_due <= now() + interval '2 seconds' OR merge_attempts > 0)) AS merges,
       (SELECT count(*) FROM store.jobs WHERE rollup_due) AS rollups,
       (SELECT count(DISTINCT series) FROM store.series_due) AS series
