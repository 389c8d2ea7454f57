SET timezone = 'UTC';
SET datestyle = 'ISO';
SET extra_float_digits = 1;
SET jit = off;
-- It is many times as quick as the default, where PostgreSQL was built with it.
SELECT set_config(name, 'lz4', false)
FROM pg_settings
WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);
-- A daemon that hangs must not keep its locks from the others.
SET idle_in_transaction_session_timeout = '5 min';
