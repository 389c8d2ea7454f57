UPDATE store.jobs SET rollup_due = false WHERE stored_id = ANY ($1::bigint[])
