-- Hands the functions, views and triggers over to sql/functions, which `siteprofd migrate` loads after
-- the migrations, and makes the daily totals a sum of facts like the others.
--
-- Later migrations must call no function of ours: this one drops those of the earlier ones, and a new
-- database gets sql/functions only after its last migration.

-- SHA-256 of the migration's text. `migrate` fills it in.
ALTER TABLE store.migrations ADD COLUMN checksum text;

-- Which sql/functions was loaded last. It has one row.
CREATE TABLE store.function_set (
    revision integer NOT NULL,
    checksum text NOT NULL
);

INSERT INTO store.function_set VALUES (0, '');

-- The functions and procedures that it made, as it made them. Any others are the site's.
CREATE TABLE store.routines (
    signature        text PRIMARY KEY,
    body             text NOT NULL,
    security_definer boolean NOT NULL
);

-- What a stored job adds to run_days and function_days, for each of its programs. Those have the
-- report's precision and every function, while store.facts has whole milliseconds and only functions
-- with some. The rows go with their jobs, which then stay in the totals for good.
CREATE TABLE store.daily_facts (
    stored_id      bigint NOT NULL,
    owner_id       integer NOT NULL,
    filed_on       date NOT NULL,
    runs           integer NOT NULL,
    ranks          bigint NOT NULL,
    cpu_s          numeric NOT NULL,
    functions      integer[], -- items
    function_runs  integer[],
    function_cpu_s numeric[],
    PRIMARY KEY (stored_id, owner_id)
);

-- The totals stay as they are. They hold the jobs that are marked rolled_up, under rolled_account.
INSERT INTO store.items (topic, key, names)
SELECT 'function', store.key_of('function'::text || names), names
FROM (SELECT ARRAY[function, library, function_group]
      FROM store.function_profiles
      GROUP BY function, library, function_group
      EXCEPT
      SELECT names FROM store.items WHERE topic = 'function') AS missing (names)
ORDER BY names;

WITH by_program AS (
    SELECT stored_id, program, count(*) AS runs, sum(ranks) AS ranks,
           coalesce(sum(cpu_s::numeric), 0) AS cpu_s
    FROM store.runs
    GROUP BY stored_id, program
),
by_function AS (
    SELECT stored_id, program, item_id, count(*) AS runs,
           coalesce(sum(all_threads_cpu_s::numeric), 0) AS cpu_s
    FROM store.runs
    JOIN store.function_profiles USING (stored_id, filed_on, run)
    JOIN store.items ON topic = 'function' AND names = ARRAY[function, library, function_group]
    GROUP BY stored_id, program, item_id
)
INSERT INTO store.daily_facts
SELECT stored_id, store.owner_id(cluster, partition, rolled_account, uid, user_name, p.program),
       filed_on, p.runs, p.ranks, p.cpu_s, functions, function_runs, function_cpu_s
FROM by_program AS p
LEFT JOIN (SELECT stored_id, program, array_agg(item_id) AS functions,
                  array_agg(runs) AS function_runs, array_agg(cpu_s) AS function_cpu_s
           FROM by_function
           GROUP BY stored_id, program) AS listed USING (stored_id, program)
JOIN store.jobs USING (stored_id)
WHERE rolled_up;

-- The bodies of these three were parsed, and so hold on to all that they use. Empty ones stand in
-- until the load. Dropping them would take a site's views and grants along.
DO $$
DECLARE
    question regprocedure;
BEGIN
    FOREACH question IN ARRAY ARRAY['public.site_events(public.selection, integer, text)',
                                    'public.regressions(public.selection, integer, text, text)',
                                    'public.series(public.selection, integer, text)'] LOOP
        EXECUTE format('CREATE OR REPLACE FUNCTION public.%I(%s) RETURNS %s '
                       'LANGUAGE plpgsql SECURITY DEFINER AS $body$ BEGIN END $body$',
                       (SELECT proname FROM pg_proc WHERE oid = question),
                       pg_get_function_arguments(question), pg_get_function_result(question));
    END LOOP;
END
$$;

-- The store's own routines go, but for slurm_state, which a view calls, and allow_reading, which sites
-- do. The load replaces those two in place.
DROP TRIGGER delete_imbalanced_runs ON store.jobs;
DROP TRIGGER forget_points ON store.jobs;
DROP TRIGGER refile_points ON store.jobs;

DROP ROUTINE
    store.partitioned_tables, store.add_month, store.drop_partitions, store.delete_jobs,
    store.selects, store.topic_number, store.delete_imbalanced_runs, store.ms, store.key_of,
    store.item_id, store.owner_id, store.compare_nodes, store.noted_runs, store.functions_of,
    store.most_imbalanced, store.calls_of, store.elements_of, store.job_elements, store.owner_of,
    store.job_figures, store.job_items, store.add_imbalanced_runs, store.add_facts, store.month_of,
    store.year_of, store.period_of, store.day_bit, store.part_of, store.sum_totals,
    store.fact_items, store.sum_by_place, store.sum_by_owner, store.add_sightings, store.sum_facts,
    store.renew_crowds, store.withdraw_facts, store.forget_owners, store.narrow, store.reach_of,
    store.has_owner, store.has_month, store.has_odd_day, store.has_period, store.hours, store.pct,
    store.daily_totals, store.cpu_ms, store.amounts, store.days_within, store.last_day,
    store.first_day, store.sighted, store.examples, store.turnouts_of_crowds, store.turnouts,
    store.examples_until, store.witnesses, store.witnesses_of_each, store.check_choice,
    store.by_period, store.largest, store.trends, store.owned_amounts, store.usage_by_owners,
    store.usage_by_job, store.describe_owners, store.losses_by_run, store.losses_by_owners,
    store.judge_nodes, store.publish, store.traits_of, store.forget_points, store.refile_points,
    store.gone_us, store.is_way_back, store.is_between_strangers, store.may_be_stolen_time,
    store.changed_as_seen, store.hits_of, store.settle_changes, store.time_of, store.is_within,
    store.state_of, store.rounded, store.levels_of;

ALTER TABLE store.jobs DROP COLUMN rolled_up, DROP COLUMN rolled_account;

-- An index on a function would be wrong if a load changed that. This is store.slurm_state, inlined.
DROP INDEX store.jobs_by_state;
CREATE INDEX jobs_by_state ON store.jobs (
    coalesce(coalesce(final_state, CASE WHEN script_running AND NOT has_script THEN 'RUNNING' END),
             merged_state),
    started_at, stored_id
) WHERE coalesce(coalesce(final_state,
                          CASE WHEN script_running AND NOT has_script THEN 'RUNNING' END),
                 merged_state) <> 'COMPLETED';

-- The days on which an owner had an item, and the same for a whole place.
ALTER TABLE store.sightings RENAME TO occurrences;
ALTER INDEX store.sightings_pkey RENAME TO occurrences_pkey;
ALTER TABLE store.crowds RENAME TO place_occurrences;
ALTER INDEX store.crowds_pkey RENAME TO place_occurrences_pkey;
