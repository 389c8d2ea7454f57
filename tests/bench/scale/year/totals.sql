-- Sums up the facts' figures with the daemon's own function, a month at a time.
SELECT store.sum_totals(array_agg(stored_id), 1)
FROM store.facts
GROUP BY store.month_of(filed_on)
ORDER BY store.month_of(filed_on);
