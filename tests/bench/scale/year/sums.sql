-- Sums up the facts of :topics with the daemon's own functions, three months at a time. Topics do not
-- share rows, so two sessions can work at once.
SELECT format('SELECT store.sum_by_place(ids, %1$L, 1), store.sum_by_owner(ids, %1$L, 1), '
              '       store.add_occurrences(ids, %1$L) '
              'FROM (SELECT array_agg(stored_id) AS ids FROM store.facts '
              '      WHERE filed_on >= %2$L AND filed_on < %3$L) AS jobs',
              topic, month::date, (month + interval '3 months')::date)
FROM unnest(:'topics'::store.topic[]) AS topic,
     generate_series(store.month_of(current_date - 365), current_date, '3 months') AS month \gexec
