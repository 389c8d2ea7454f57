
-- The tables behind the questions. Like the daily totals, they outlive the jobs.
--
-- A job leaves one row of `facts` for each of its programs. All else is a sum of facts, at the
-- grain that some kind of question needs:
--
--   about                 read from
--   whole partitions      place_amounts: a row for each item and day, month, and all time
--   some users, programs  owner_amounts for whole months, and facts for the days around them
--   no item               totals
--   who had an item       sightings, or for whole partitions and all time crowds
--
-- Times are whole milliseconds. So their sums are exact, and a job can be taken out without a trace.

CREATE TYPE store.span AS ENUM ('day', 'month', 'ever');

--   topic      an item's names                               amount          extra
--   finding    id                                            core time saved its runs' CPU time
--   imbalance  function, library                             core time lost  core time held
--   node       node, cluster, part of the run, 'slow' or ''  compute time    its peers'
--   workload   program, workload, CPU model, threads, ranks  elapsed time    runs
--   call       call, caller, program                         ranks' time
--   library    path, file's name, build id                   CPU time
--   function   function, library, group                      CPU time
CREATE TYPE store.topic AS ENUM ('finding', 'imbalance', 'node', 'workload', 'call', 'library',
                                 'function');

CREATE FUNCTION store.topic_number(topic store.topic) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE topic WHEN 'finding' THEN 1 WHEN 'imbalance' THEN 2 WHEN 'node' THEN 3
                  WHEN 'workload' THEN 4 WHEN 'call' THEN 5 WHEN 'library' THEN 6 ELSE 7 END;

CREATE TABLE store.items (
    item_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic   store.topic NOT NULL,
    family  integer, -- shared by a workload's rank counts, once it has several
    cores   double precision, -- a workload's ranks times its threads
    key     bytea NOT NULL UNIQUE,
    names   text[] NOT NULL
);

CREATE INDEX items_by_first_name ON store.items (topic, (names[1]));
CREATE INDEX items_by_second_name ON store.items (topic, (names[2]));
CREATE INDEX items_by_family ON store.items (family, item_id) WHERE family IS NOT NULL;

-- Each combination of what the filters ask about. A row without a uid is a place: a whole partition.
CREATE TABLE store.owners (
    owner_id  integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    place_id  integer,
    uid       bigint,
    cluster   text NOT NULL,
    partition text,
    account   text,
    user_name text,
    program   text, -- null for a job without runs
    key       bytea NOT NULL UNIQUE
);

CREATE INDEX owners_that_are_places ON store.owners (owner_id) WHERE uid IS NULL;

-- Of an owner by day, month and for all time; of a place by day. A job with several programs is in
-- the `first_` counts only once.
CREATE TABLE store.totals (
    example          bigint, -- a stored job
    jobs             double precision NOT NULL,
    first_jobs       double precision NOT NULL,
    runs             double precision NOT NULL,
    cpu_ms           double precision NOT NULL,
    compute_ms       double precision NOT NULL, -- these four share out the time held
    mpi_ms           double precision NOT NULL,
    io_ms            double precision NOT NULL,
    idle_ms          double precision NOT NULL,
    imbalance_ms     double precision NOT NULL,
    unused_ms        double precision NOT NULL,
    gain_ms          double precision NOT NULL,
    incomplete       double precision NOT NULL,
    first_incomplete double precision NOT NULL,
    ranks            double precision NOT NULL,
    ranks_missing    double precision NOT NULL,
    samples          double precision NOT NULL,
    samples_dropped  double precision NOT NULL,
    stacks_cut       double precision NOT NULL,
    unnamed_ms       double precision NOT NULL,
    overhead_ms      double precision NOT NULL,
    owner_id         integer NOT NULL,
    span             store.span NOT NULL,
    period           date NOT NULL,
    PRIMARY KEY (owner_id, span, period)
) WITH (fillfactor = 90);

CREATE INDEX totals_by_period ON store.totals (span, period);

-- The items of topic number n are those from starts[n] to before starts[n + 1].
CREATE TABLE store.facts (
    stored_id       bigint NOT NULL,
    owner_id        integer NOT NULL,
    filed_on        date NOT NULL,
    is_first        boolean NOT NULL, -- of its job's programs
    complete        boolean NOT NULL,
    runs            integer NOT NULL,
    cpu_ms          double precision NOT NULL,
    compute_ms      double precision NOT NULL,
    mpi_ms          double precision NOT NULL,
    io_ms           double precision NOT NULL,
    idle_ms         double precision NOT NULL,
    imbalance_ms    double precision NOT NULL,
    unused_ms       double precision NOT NULL,
    gain_ms         double precision NOT NULL,
    ranks           double precision NOT NULL,
    ranks_missing   double precision NOT NULL,
    samples         double precision NOT NULL,
    samples_dropped double precision NOT NULL,
    stacks_cut      double precision NOT NULL,
    unnamed_ms      double precision NOT NULL,
    overhead_ms     double precision NOT NULL,
    starts          integer[] NOT NULL,
    items           integer[] NOT NULL,
    amounts         double precision[] NOT NULL,
    extras          double precision[], -- ends where the topics with extras do
    repeats         integer[],          -- items for which another program has counted the job
    PRIMARY KEY (stored_id, owner_id)
);

CREATE INDEX facts_by_owner ON store.facts (owner_id, filed_on, stored_id);
CREATE INDEX facts_by_day ON store.facts (filed_on);

CREATE TABLE store.place_amounts (
    amount   double precision NOT NULL,
    extra    double precision,
    item_id  integer NOT NULL,
    place_id integer NOT NULL,
    topic    store.topic NOT NULL,
    span     store.span NOT NULL,
    period   date NOT NULL,
    jobs     integer NOT NULL,
    PRIMARY KEY (span, period, item_id, place_id)
) WITH (fillfactor = 90);

CREATE INDEX place_amounts_by_topic ON store.place_amounts (topic, span, period);

-- The topics that are always asked about by owner also have a row for all time.
CREATE TABLE store.owner_amounts (
    owner_id   integer NOT NULL,
    topic      store.topic NOT NULL,
    month      date NOT NULL,
    items      integer[],
    jobs       integer[],
    first_jobs integer[],
    amounts    double precision[],
    extras     double precision[],
    PRIMARY KEY (owner_id, topic, month)
) WITH (fillfactor = 90);

CREATE INDEX owner_amounts_by_topic ON store.owner_amounts (topic, month);

-- The days on which an owner had an item, since users and programs cannot be counted from sums.
-- The last three columns repeat the owner's, which spares a join.
CREATE TABLE store.sightings (
    item_id      integer NOT NULL,
    owner_id     integer NOT NULL,
    year         integer NOT NULL,
    place_id     integer NOT NULL,
    uid          bigint NOT NULL,
    program_hash bigint NOT NULL,
    days         bit(366) NOT NULL, -- the year's last day comes first
    PRIMARY KEY (item_id, owner_id, year)
) WITH (fillfactor = 80);

-- A place's sightings of a function or library in one row, as the common ones have thousands.
CREATE TABLE store.crowds (
    item_id  integer NOT NULL,
    place_id integer NOT NULL,
    year     integer NOT NULL,
    days     bit(366) NOT NULL,
    uids     bigint[] NOT NULL,
    programs bigint[] NOT NULL,
    PRIMARY KEY (item_id, place_id, year)
) WITH (fillfactor = 80);

-- These go with their jobs.
CREATE TABLE store.imbalanced_runs (
    stored_id    bigint NOT NULL,
    lost_ms      double precision NOT NULL,
    held_ms      double precision NOT NULL,
    run          integer NOT NULL,
    filed_on     date NOT NULL,
    owner_id     integer NOT NULL,
    item_id      integer NOT NULL,
    ranks        integer NOT NULL,
    slowest_rank integer NOT NULL,
    slowest_node text NOT NULL,
    PRIMARY KEY (stored_id, run)
);

CREATE INDEX imbalanced_runs_by_loss ON store.imbalanced_runs (lost_ms);
CREATE INDEX imbalanced_runs_by_owner ON store.imbalanced_runs (owner_id);
CREATE INDEX imbalanced_runs_by_day ON store.imbalanced_runs (filed_on);

CREATE FUNCTION store.delete_imbalanced_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM store.imbalanced_runs WHERE stored_id = ANY (ARRAY(SELECT stored_id FROM deleted));
    RETURN NULL;
END
$$;

CREATE TRIGGER delete_imbalanced_runs AFTER DELETE ON store.jobs
REFERENCING OLD TABLE AS deleted
FOR EACH STATEMENT EXECUTE FUNCTION store.delete_imbalanced_runs();

-- What retention has dropped, so that an upload which is sent again is not counted again.
CREATE TABLE store.dropped_uploads (
    job_id        bigint NOT NULL,
    restart_count bigint NOT NULL,
    uid           bigint NOT NULL,
    step_id       bigint NOT NULL,
    started_at    timestamptz NOT NULL,
    sequence      bigint NOT NULL,
    final         boolean NOT NULL,
    cluster       text NOT NULL,
    user_name     text NOT NULL,
    node          text NOT NULL
);

CREATE INDEX dropped_uploads_by_job ON store.dropped_uploads (job_id, started_at);

-- How often the background has taken up the job's merge since one last succeeded.
ALTER TABLE store.jobs ADD COLUMN merge_attempts integer NOT NULL DEFAULT 0;
