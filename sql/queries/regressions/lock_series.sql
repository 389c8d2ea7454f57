-- One daemon at a time goes through series, and the others do not wait for it.
SELECT pg_advisory_xact_lock_shared(1, 0), pg_try_advisory_xact_lock(7, 0) AS locked
