-- One merge of a job at a time. Uploads do not wait for this lock.
SELECT pg_advisory_xact_lock(3, ($1::bigint % 2147483647)::integer)
