UPDATE store.jobs
SET rolled_up = true, rolled_account = account, rollup_due = false
WHERE stored_id = ANY ($1::bigint[])
