-- $1 seconds
SELECT set_config('statement_timeout', $1::text || ' s', false)
