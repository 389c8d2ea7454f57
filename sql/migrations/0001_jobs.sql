-- Jobs, their uploads and what was merged from them. Like every migration, this file is never
-- edited once released.
--
-- The schema "store" is siteprofd's own and may change. The views in "public" only ever gain
-- columns; docs/sql.md describes them.
--
-- There are no foreign keys, which would be checked row by row and would keep partitions from
-- being dropped. Whatever deletes a job takes the lock in sql/queries/lock_schema.sql instead.

CREATE SCHEMA store;

CREATE TABLE store.migrations (
    version    integer PRIMARY KEY,
    name       text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- One attempt of one Slurm job. Slurm reuses job ids, so only stored_id is unique.
CREATE TABLE store.jobs (
    stored_id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Set once. The job's rows in the other tables are partitioned by it.
    filed_on       date NOT NULL,

    -- From the uploads' envelopes.
    cluster        text NOT NULL,
    job_id         bigint NOT NULL,
    restart_count  bigint NOT NULL,
    array_job_id   bigint,
    array_task_id  bigint,
    uid            bigint NOT NULL,
    user_name      text NOT NULL,
    job_name       text NOT NULL,
    mode           text NOT NULL,
    started_at     timestamptz NOT NULL,
    ended_at       timestamptz NOT NULL,

    -- The merge is stale while merged_changes is behind changes, which counts stored uploads.
    changes        bigint NOT NULL DEFAULT 0,
    changed_at     timestamptz NOT NULL DEFAULT now(),
    merged_changes bigint NOT NULL DEFAULT 0,
    stale_since    timestamptz NOT NULL DEFAULT now(),
    merge_due      timestamptz,

    -- Whether the merged rows are counted in the rollups, and under which account.
    rolled_up      boolean NOT NULL DEFAULT false,
    rolled_account text,
    rollup_due     boolean NOT NULL DEFAULT false,

    -- From the merge.
    merged_state   text,
    has_script     boolean NOT NULL DEFAULT false,
    ending         text,
    complete       boolean,
    nodes          bigint,
    runs           bigint,
    program        text,
    ranks          bigint,
    elapsed_s      double precision,
    cpu_s          double precision,

    -- From Slurm, which is asked at slurm_due, and after doubling waits until the job has ended.
    account        text,
    partition      text,
    final_state    text,
    script_running boolean NOT NULL DEFAULT false,
    slurm_due      timestamptz,
    slurm_wait     interval NOT NULL DEFAULT '1 second'
);

CREATE INDEX jobs_by_id ON store.jobs (job_id);
CREATE INDEX jobs_by_array ON store.jobs (array_job_id, array_task_id)
    WHERE array_job_id IS NOT NULL;
CREATE INDEX jobs_by_start ON store.jobs (started_at, stored_id);
CREATE INDEX jobs_by_uid ON store.jobs (uid, started_at, stored_id);
CREATE INDEX jobs_by_user_name ON store.jobs (user_name, started_at, stored_id);
CREATE INDEX jobs_by_account ON store.jobs ((cluster || '/' || account)) WHERE account IS NOT NULL;
CREATE INDEX jobs_to_roll_up ON store.jobs (stored_id) WHERE rollup_due;
CREATE INDEX jobs_to_merge ON store.jobs (merge_due) WHERE merge_due IS NOT NULL;
CREATE INDEX jobs_to_ask_about ON store.jobs (slurm_due) WHERE slurm_due IS NOT NULL;

-- Slurm's word on the job, or null. Without the script's upload, the steps that have ended would
-- make a running job look complete.
CREATE FUNCTION store.slurm_state(final_state text, script_running boolean, has_script boolean)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(final_state, CASE WHEN script_running AND NOT has_script THEN 'RUNNING' END);

-- The latest snapshot of each step on each node, as received. All else can be merged anew from it.
CREATE TABLE store.uploads (
    stored_id   bigint NOT NULL,
    filed_on    date NOT NULL,
    step_id     bigint NOT NULL,
    node        text NOT NULL,
    step_nodes  integer NOT NULL,
    sequence    bigint NOT NULL,
    final       boolean NOT NULL,
    started_at  timestamptz NOT NULL,
    ended_at    timestamptz NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    body        bytea NOT NULL,
    PRIMARY KEY (stored_id, filed_on, step_id, node)
) PARTITION BY RANGE (filed_on);

-- The body is compressed already.
ALTER TABLE store.uploads ALTER COLUMN body SET STORAGE EXTERNAL;

-- The report as JSON in a zstd frame, less what only the server knows: the link, and what Slurm said.
CREATE TABLE store.reports (
    stored_id bigint NOT NULL,
    filed_on  date NOT NULL,
    report    bytea NOT NULL,
    PRIMARY KEY (stored_id, filed_on)
) PARTITION BY RANGE (filed_on);

ALTER TABLE store.reports ALTER COLUMN report SET STORAGE EXTERNAL;

CREATE TABLE store.runs (
    stored_id         bigint NOT NULL,
    filed_on          date NOT NULL,
    run               integer NOT NULL,
    program           text NOT NULL,
    command           text NOT NULL,
    mpi_library       text,
    cpu_model         text,
    uses_mpi          boolean NOT NULL,
    forked            boolean NOT NULL,
    ranks             integer NOT NULL,
    ranks_reported    integer NOT NULL,
    nodes             integer NOT NULL,
    threads           integer NOT NULL,
    started_at        timestamptz NOT NULL,
    samples           bigint NOT NULL,
    elapsed_s         double precision,
    cpu_s             double precision,
    allocated_core_s  double precision,
    time_s            double precision,
    compute_s         double precision,
    mpi_s             double precision,
    io_s              double precision,
    idle_s            double precision,
    core_wait_s       double precision,
    imbalance_s       double precision,
    imbalance_pct     double precision,
    noise_s           double precision,
    load_balance_pct  double precision,
    communication_pct double precision,
    parallel_pct      double precision,
    PRIMARY KEY (stored_id, filed_on, run)
) PARTITION BY RANGE (filed_on);

-- The next two tables hold a run's ranks in arrays, which is some forty times as fast to store as
-- a row for each. All arrays of one run have the order of rank_profiles.rank.
CREATE TABLE store.rank_profiles (
    stored_id    bigint NOT NULL,
    filed_on     date NOT NULL,
    run          integer NOT NULL,
    rank         integer[] NOT NULL,
    node         text[] NOT NULL,
    threads      integer[] NOT NULL,
    elapsed_s    double precision[] NOT NULL,
    compute_s    double precision[] NOT NULL,
    mpi_s        double precision[] NOT NULL,
    io_s         double precision[] NOT NULL,
    idle_s       double precision[] NOT NULL,
    core_wait_s  double precision[] NOT NULL,
    blocked_s    double precision[] NOT NULL,
    cpu_s        double precision[] NOT NULL,
    user_s       double precision[] NOT NULL,
    system_s     double precision[] NOT NULL,
    peak_rss_kib double precision[] NOT NULL,
    PRIMARY KEY (stored_id, filed_on, run)
) PARTITION BY RANGE (filed_on);

CREATE TABLE store.function_profiles (
    stored_id         bigint NOT NULL,
    filed_on          date NOT NULL,
    run               integer NOT NULL,
    place             integer NOT NULL,
    self_max_rank     integer NOT NULL,
    self_min_s        double precision,
    self_mean_s       double precision,
    self_max_s        double precision,
    total_min_s       double precision,
    total_mean_s      double precision,
    total_max_s       double precision,
    imbalance_s       double precision,
    imbalance_pct     double precision,
    noise_s           double precision,
    blocked_s         double precision,
    all_threads_cpu_s double precision,
    function          text NOT NULL,
    library           text,
    function_group    text NOT NULL,
    self_by_rank_s    real[],
    total_by_rank_s   real[], -- null where it equals self_by_rank_s, as it does for most functions
    PRIMARY KEY (stored_id, filed_on, run, place)
) PARTITION BY RANGE (filed_on);

-- Measured times barely compress, and trying costs seconds for a large run.
ALTER TABLE store.function_profiles
    ALTER COLUMN self_by_rank_s SET STORAGE EXTERNAL,
    ALTER COLUMN total_by_rank_s SET STORAGE EXTERNAL;

-- These take the jobs of months that have no partitions: from before the first, or very late.
CREATE TABLE store.uploads_default PARTITION OF store.uploads DEFAULT;
CREATE TABLE store.reports_default PARTITION OF store.reports DEFAULT;
CREATE TABLE store.runs_default PARTITION OF store.runs DEFAULT;
CREATE TABLE store.rank_profiles_default PARTITION OF store.rank_profiles DEFAULT;
CREATE TABLE store.function_profiles_default PARTITION OF store.function_profiles DEFAULT;

-- The months that have partitions, which are named like store.runs_2030_01.
CREATE TABLE store.months (
    month       date PRIMARY KEY,
    has_uploads boolean NOT NULL DEFAULT true
);

CREATE FUNCTION store.partitioned_tables() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY['uploads', 'reports', 'runs', 'rank_profiles', 'function_profiles'];

-- Does nothing for a month that has partitions, or whose jobs went to the default ones.
CREATE PROCEDURE store.add_month(any_day date) LANGUAGE plpgsql AS $$
DECLARE
    first_day date := date_trunc('month', any_day::timestamp);
    parent text;
BEGIN
    INSERT INTO store.months VALUES (first_day);
    FOREACH parent IN ARRAY store.partitioned_tables() LOOP
        EXECUTE format('CREATE TABLE store.%I PARTITION OF store.%I FOR VALUES FROM (%L) TO (%L)',
                       parent || to_char(first_day, '_YYYY_MM'), parent,
                       first_day, (first_day + interval '1 month')::date);
    END LOOP;
EXCEPTION WHEN unique_violation OR check_violation THEN
    NULL;
END
$$;

CREATE FUNCTION store.drop_partitions(first_day date, parents text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    parent text;
BEGIN
    FOREACH parent IN ARRAY parents LOOP
        EXECUTE format('DROP TABLE IF EXISTS store.%I', parent || to_char(first_day, '_YYYY_MM'));
    END LOOP;
END
$$;

CREATE FUNCTION store.delete_jobs(ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parent text;
BEGIN
    FOREACH parent IN ARRAY store.partitioned_tables() || 'jobs'::text LOOP
        EXECUTE format('DELETE FROM store.%I WHERE stored_id = ANY ($1)', parent) USING ids;
    END LOOP;
END
$$;

CALL store.add_month(current_date);

-- The rollups, which outlive the jobs. Their sums are exact, so that a job can be taken out again
-- without a trace. Names can be too long for an index, so `key` is a hash of the columns before it.
CREATE TABLE store.run_days (
    day       date NOT NULL,
    cluster   text NOT NULL,
    uid       bigint NOT NULL,
    user_name text NOT NULL,
    account   text,
    program   text NOT NULL,
    key       bytea NOT NULL,
    runs      bigint NOT NULL,
    ranks     bigint NOT NULL,
    cpu_s     numeric NOT NULL,
    PRIMARY KEY (day, key)
) WITH (fillfactor = 80);

CREATE TABLE store.function_days (
    day            date NOT NULL,
    cluster        text NOT NULL,
    uid            bigint NOT NULL,
    user_name      text NOT NULL,
    account        text,
    program        text NOT NULL,
    function       text NOT NULL,
    library        text,
    function_group text NOT NULL,
    key            bytea NOT NULL,
    runs           bigint NOT NULL,
    cpu_s          numeric NOT NULL,
    PRIMARY KEY (day, key)
) WITH (fillfactor = 80);

CREATE VIEW public.run_days AS
SELECT day, cluster, user_name, account, program, runs, ranks, trim_scale(cpu_s) AS cpu_s
FROM store.run_days
WHERE runs > 0;

CREATE VIEW public.function_days AS
SELECT day, cluster, user_name, account, program, function, library, function_group, runs,
       trim_scale(cpu_s) AS cpu_s
FROM store.function_days
WHERE runs > 0;

CREATE VIEW public.jobs AS
SELECT stored_id, cluster, job_id, restart_count, array_job_id, array_task_id,
       uid, user_name, job_name, mode, account, partition,
       coalesce(store.slurm_state(final_state, script_running, has_script), merged_state) AS state,
       ending, complete, started_at, ended_at, elapsed_s, cpu_s, nodes, runs, program, ranks,
       merged_changes = changes AS merged,
       filed_on AS day
FROM store.jobs;

CREATE VIEW public.runs AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, r.run,
       r.program, r.command, r.mpi_library, r.cpu_model, r.uses_mpi, r.forked,
       r.ranks, r.ranks_reported, r.nodes, r.threads, r.started_at, r.samples,
       r.elapsed_s, r.cpu_s, r.allocated_core_s,
       r.time_s, r.compute_s, r.mpi_s, r.io_s, r.idle_s, r.core_wait_s,
       r.imbalance_s, r.imbalance_pct, r.noise_s,
       r.load_balance_pct, r.communication_pct, r.parallel_pct
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on);

CREATE VIEW public.functions AS
SELECT stored_id, j.cluster, j.job_id, j.user_name, run, r.program,
       f.place, f.function, f.library, f.function_group,
       f.self_min_s, f.self_mean_s, f.self_max_s, f.self_max_rank,
       f.total_min_s, f.total_mean_s, f.total_max_s,
       f.imbalance_s, f.imbalance_pct, f.noise_s, f.blocked_s, f.all_threads_cpu_s
FROM store.jobs AS j
JOIN store.runs AS r USING (stored_id, filed_on)
JOIN store.function_profiles AS f USING (stored_id, filed_on, run);

CREATE VIEW public.ranks AS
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
CREATE VIEW public.function_ranks AS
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
