-- A job whose rollup has failed is passed over until then, so that it cannot hold up the others.
ALTER TABLE store.jobs ADD COLUMN IF NOT EXISTS rollup_retry timestamptz;
