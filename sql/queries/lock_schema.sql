-- Advisory locks are named by two numbers, of which the first tells the kind:
-- 1 the schema, 2 a Slurm job id's uploads, 3 a stored job's merge.
SELECT pg_advisory_xact_lock(1, 0)
