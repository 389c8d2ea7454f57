-- A run's functions are always read together. An index with one key for all of them takes a fifth
-- of the primary key's room. Rows stay unique because a merge deletes the job's before it writes any,
-- under the lock in sql/queries/lock_merge.sql.
ALTER TABLE store.function_profiles DROP CONSTRAINT function_profiles_pkey;

CREATE INDEX function_profiles_by_run ON store.function_profiles (stored_id, run);
