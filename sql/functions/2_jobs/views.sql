-- The views of jobs and their runs. They only ever gain columns, at the end; docs/sql.md describes
-- them.

-- Slurm's word on the job, or null. Without the script's upload, the steps that have ended would
-- make a running job look complete. The index jobs_by_state spells this expression out, so a change
-- to it needs a migration that makes the index anew.
CREATE OR REPLACE FUNCTION store.slurm_state(final_state text, script_running boolean,
                                             has_script boolean)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(final_state, CASE WHEN script_running AND NOT has_script THEN 'RUNNING' END)
$$;

CREATE OR REPLACE VIEW public.jobs AS
SELECT stored_id, cluster, job_id, restart_count, array_job_id, array_task_id,
       uid, user_name, job_name, mode, account, partition,
       coalesce(store.slurm_state(final_state, script_running, has_script), merged_state) AS state,
       ending, complete, started_at, ended_at, elapsed_s, cpu_s, nodes, runs, program, ranks,
       merged_changes = changes AS merged,
       filed_on AS day
FROM store.jobs;

CREATE OR REPLACE VIEW public.runs AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, r.run,
       r.program, r.command, r.mpi_library, r.cpu_model, r.uses_mpi, r.forked,
       r.ranks, r.ranks_reported, r.nodes, r.threads, r.started_at, r.samples,
       r.elapsed_s, r.cpu_s, r.allocated_core_s,
       r.time_s, r.compute_s, r.mpi_s, r.io_s, r.idle_s, r.core_wait_s,
       r.imbalance_s, r.imbalance_pct, r.noise_s,
       r.load_balance_pct, r.communication_pct, r.parallel_pct
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on);

CREATE OR REPLACE VIEW public.functions AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, run, r.program,
       f.place, f.function, f.library, f.function_group,
       f.self_min_s, f.self_mean_s, f.self_max_s, f.self_max_rank,
       f.total_min_s, f.total_mean_s, f.total_max_s,
       f.imbalance_s, f.imbalance_pct, f.noise_s, f.blocked_s, f.all_threads_cpu_s
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on)
JOIN store.function_profiles AS f USING (stored_id, filed_on, run);

CREATE OR REPLACE VIEW public.ranks AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, run, r.program, one.*
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on)
JOIN store.rank_profiles AS p USING (stored_id, filed_on, run)
CROSS JOIN LATERAL
    unnest(p.rank, p.node, p.threads, p.elapsed_s, p.compute_s, p.mpi_s, p.io_s, p.idle_s,
           p.core_wait_s, p.blocked_s, p.cpu_s, p.user_s, p.system_s, p.peak_rss_kib)
    AS one (rank, node, threads, elapsed_s, compute_s, mpi_s, io_s, idle_s,
            core_wait_s, blocked_s, cpu_s, user_s, system_s, peak_rss_kib);

-- Rounded as the report is; round() would take a half to the even side.
CREATE OR REPLACE VIEW public.function_ranks AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, run, r.program,
       f.place, f.function, f.library, one.rank, one.node,
       floor(one.self_s::double precision * 1e4 + 0.5) / 1e4 AS self_s,
       floor(one.total_s::double precision * 1e4 + 0.5) / 1e4 AS total_s
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on)
JOIN store.rank_profiles AS p USING (stored_id, filed_on, run)
JOIN store.function_profiles AS f USING (stored_id, filed_on, run)
CROSS JOIN LATERAL
    unnest(p.rank, p.node, f.self_by_rank_s, coalesce(f.total_by_rank_s, f.self_by_rank_s))
    AS one (rank, node, self_s, total_s);
