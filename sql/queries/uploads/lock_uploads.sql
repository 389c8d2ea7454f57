-- Uploads for one job id take turns, so that two nodes cannot each create the job.
-- $1 cluster, $2 job id
SELECT pg_advisory_xact_lock_shared(1, 0),
       pg_advisory_xact_lock(2, hashtext($1::text || ' ' || $2::text))
