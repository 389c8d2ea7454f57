-- A program's CPU time in one kind of machine code. Like 'package', it comes after what older facts
-- have, and only PL/pgSQL names it.
ALTER TYPE store.topic ADD VALUE IF NOT EXISTS 'vector';
