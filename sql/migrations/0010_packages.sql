-- An interpreter or an installed package, with its CPU time. It comes last, so older facts simply end
-- before it. PostgreSQL refuses the new value until this transaction ends, so only PL/pgSQL names it.
ALTER TYPE store.topic ADD VALUE IF NOT EXISTS 'package';
