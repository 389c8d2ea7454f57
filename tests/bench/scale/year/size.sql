-- Says how large the year is.
SELECT format('A year of %s runs, %s users and %s programs; the questions keep %s KB a run',
              count(*), count(DISTINCT uid), count(DISTINCT program),
              round(min(bytes) / 1000 / count(*), 1))
FROM store.jobs
CROSS JOIN (SELECT sum(pg_total_relation_size('store.' || name)) AS bytes
            FROM unnest('{facts, items, owners, totals, place_amounts, owner_amounts, occurrences,
                          place_occurrences, imbalanced_runs, group_totals, group_amounts,
                          group_backlog}'::text[]) AS name) AS kept;
