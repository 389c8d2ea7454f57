CALL store.add_month($1::date)
