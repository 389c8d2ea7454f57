-- One merge of a job at a time. Uploads do not wait for this lock. A merge that a reader asked for
-- is not held to the limit on queries, as it would only have to start again.
SELECT pg_advisory_xact_lock_shared(1, 0),
       pg_advisory_xact_lock(3, ($1::bigint % 2147483647)::integer),
       set_config('statement_timeout', '2 min', true)
