-- One merge of a job at a time; $1 is the jobs' ids, with commas. Uploads do not wait for these locks.
-- A merge that a reader asked for is not held to the limit on queries, as it would only have to start
-- again.
SELECT pg_advisory_xact_lock_shared(1, 0),
       pg_advisory_xact_lock(3, (stored_id % 2147483647)::integer),
       set_config('statement_timeout', '2 min', true)
FROM unnest(string_to_array($1, ',')::bigint[]) AS stored_id
ORDER BY stored_id
