SELECT (SELECT count(*) FROM store.jobs WHERE merge_due IS NOT NULL) AS merges,
       (SELECT count(*) FROM store.jobs WHERE rollup_due) AS rollups,
       (SELECT count(DISTINCT series) FROM store.series_due) AS series
