-- Fails if the database's disk is full: beyond work_mem, these rows go to a temporary file there.
-- That leaves nothing behind, not even in the write-ahead log.
SET LOCAL work_mem = '64 kB';
SET LOCAL temp_tablespaces = '';
SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), '{256}'));
