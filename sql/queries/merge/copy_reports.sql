COPY store.reports (stored_id, filed_on, report, notes) FROM STDIN (FORMAT binary)
