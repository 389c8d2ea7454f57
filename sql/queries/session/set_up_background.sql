-- What a crash undoes of this work is still due afterwards, and is done again.
SET synchronous_commit = off;
-- As in set_up_uploads.sql.
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
