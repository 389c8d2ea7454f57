SELECT report FROM store.reports WHERE (stored_id, filed_on) = ($1, $2)
