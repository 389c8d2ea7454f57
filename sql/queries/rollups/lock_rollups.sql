SELECT pg_advisory_xact_lock_shared(1, 0), pg_advisory_xact_lock(4, 0)
