-- Advisory locks are named by two numbers, of which the first tells the kind:
-- 1 the schema, 2 a Slurm job id's uploads, 3 a stored job's merge, 4 the rollups, 7 the series.
-- Whoever takes one of the others shares the first. So its holder has the store to itself.
SELECT pg_advisory_xact_lock(1, 0)
