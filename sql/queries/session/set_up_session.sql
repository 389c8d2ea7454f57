SET timezone = 'UTC';
SET datestyle = 'ISO';
SET extra_float_digits = 1;
SET jit = off;
-- A daemon that hangs must not keep its locks from the others.
SET idle_in_transaction_session_timeout = '5 min';
