-- A job's snapshots wait for their merge much longer than the end of a step does.

-- What `changes` was after the latest final upload. A step's end awaits its merge while
-- merged_changes is behind this.
ALTER TABLE store.jobs ADD COLUMN IF NOT EXISTS final_changes bigint NOT NULL DEFAULT 0;

-- When a reader last had the report alone made anew, which is then ahead of the job's rows.
ALTER TABLE store.jobs ADD COLUMN IF NOT EXISTS reported_at timestamptz;

-- What the rollups need of a new report, until they have taken it; see ingest/merge/report_notes.h.
ALTER TABLE store.reports ADD COLUMN IF NOT EXISTS notes text;

UPDATE store.jobs SET final_changes = changes WHERE merge_due IS NOT NULL;
