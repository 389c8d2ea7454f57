-- A node deletes its copy once we answer, so the commit must be on the disk, whatever the default.
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off';
-- Every statement here is a look-up by key, and planning it would take longer than running it.
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
-- An upload takes a lock and must then see what its last holder committed.
SET default_transaction_isolation = 'read committed';
