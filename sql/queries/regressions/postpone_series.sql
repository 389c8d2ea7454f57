INSERT INTO store.series_due (series, since_us) VALUES ($1, $2)
