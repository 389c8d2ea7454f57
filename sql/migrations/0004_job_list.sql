-- What the job list shows, filters and sorts by.

-- The largest run's verdict and its first finding's id. They stay null for jobs merged before.
ALTER TABLE store.jobs ADD COLUMN verdict text, ADD COLUMN finding text;

-- These expressions are those of sql/queries/find_jobs.sql.
CREATE INDEX jobs_by_cpu ON store.jobs (coalesce(cpu_s, -1), stored_id);
CREATE INDEX jobs_by_elapsed ON store.jobs (coalesce(elapsed_s, -1), stored_id);
CREATE INDEX jobs_by_program ON store.jobs (program, started_at, stored_id)
    WHERE program IS NOT NULL;
CREATE INDEX jobs_by_state ON store.jobs (
    coalesce(store.slurm_state(final_state, script_running, has_script), merged_state),
    started_at, stored_id
) WHERE coalesce(store.slurm_state(final_state, script_running, has_script), merged_state)
        <> 'COMPLETED';
