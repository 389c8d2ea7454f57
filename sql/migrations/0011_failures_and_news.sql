-- Whether a program or a step failed, whatever the job's state. It stays null for jobs merged before.
ALTER TABLE store.jobs ADD COLUMN IF NOT EXISTS program_failed boolean;

-- When a change first came to be listed. That can be long after the start of the run that showed it.
ALTER TABLE store.changes ADD COLUMN IF NOT EXISTS listed_at timestamptz;

UPDATE store.changes SET listed_at = to_timestamp(found_us / 1e6) WHERE listed AND listed_at IS NULL;
