
-- The questions about the machine's use as a whole. docs/questions.md describes every column.

CREATE FUNCTION store.check_choice(choice text, choices text[]) RETURNS void
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF choice IS NULL OR choice <> ALL (choices) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('per must be one of %s, not %L', array_to_string(choices, ', '), choice);
    END IF;
END
$$;

CREATE FUNCTION public.basis(s public.selection = public.selection())
RETURNS TABLE (since date, until date, jobs bigint, core_hours double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    RETURN QUERY
    SELECT min(t.period), max(t.period),
           coalesce(sum(CASE WHEN r.one_program THEN t.jobs ELSE t.first_jobs END), 0)::bigint,
           store.hours(coalesce(sum(t.cpu_ms), 0))
    FROM store.daily_totals(r) AS t;
END
$$;

-- The latest periods' totals, each with `jobs` and `incomplete` as the reach counts them.
CREATE FUNCTION store.by_period(s public.selection, max_rows integer, per text)
RETURNS SETOF store.totals LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach := store.reach_of(s);
BEGIN
    PERFORM store.check_choice(per, '{day, week, month}');
    RETURN QUERY
    SELECT max(example), sum(CASE WHEN r.one_program THEN jobs ELSE first_jobs END), sum(first_jobs),
           sum(runs), sum(cpu_ms), sum(compute_ms), sum(mpi_ms), sum(io_ms), sum(idle_ms),
           sum(imbalance_ms), sum(unused_ms), sum(gain_ms),
           sum(CASE WHEN r.one_program THEN incomplete ELSE first_incomplete END),
           sum(first_incomplete), sum(ranks), sum(ranks_missing), sum(samples),
           sum(samples_dropped), sum(stacks_cut), sum(unnamed_ms), sum(overhead_ms),
           NULL::integer, NULL::store.span, date_trunc(per, period::timestamp)::date AS first_day
    FROM store.daily_totals(r)
    GROUP BY first_day
    ORDER BY first_day DESC
    LIMIT max_rows;
END
$$;

CREATE FUNCTION public.overview(s public.selection = public.selection(), max_rows integer = 20,
                                per text = 'week')
RETURNS TABLE (period date, jobs bigint, runs bigint, core_hours float8, held_core_hours float8,
               compute_pct float8, mpi_pct float8, io_pct float8, idle_pct float8,
               imbalance_core_hours float8, unused_core_hours float8, gain_core_hours float8,
               examples json)
LANGUAGE sql STABLE AS $$
    SELECT period, jobs::bigint, runs::bigint, store.hours(cpu_ms), store.hours(held_ms),
           store.pct(compute_ms, held_ms), store.pct(mpi_ms, held_ms), store.pct(io_ms, held_ms),
           store.pct(idle_ms, held_ms), store.hours(imbalance_ms), store.hours(unused_ms),
           store.hours(gain_ms), store.examples(ARRAY[example])
    FROM store.by_period(s, max_rows, per)
    CROSS JOIN LATERAL (SELECT compute_ms + mpi_ms + io_ms + idle_ms) AS parts (held_ms)
    ORDER BY period
$$;

CREATE FUNCTION public.quality(s public.selection = public.selection(), max_rows integer = 20,
                               per text = 'week')
RETURNS TABLE (period date, jobs bigint, core_hours float8, incomplete_jobs bigint, ranks bigint,
               ranks_missing bigint, samples float8, samples_dropped_pct float8,
               stacks_cut_pct float8, unnamed_pct float8, overhead_pct float8, examples json)
LANGUAGE sql STABLE AS $$
    SELECT period, jobs::bigint, store.hours(cpu_ms), incomplete::bigint, ranks::bigint,
           ranks_missing::bigint, samples, store.pct(samples_dropped, samples),
           store.pct(stacks_cut, samples), store.pct(unnamed_ms, cpu_ms),
           store.pct(nullif(overhead_ms, 0), cpu_ms), store.examples(ARRAY[example])
    FROM store.by_period(s, max_rows, per)
    ORDER BY period
$$;

CREATE FUNCTION public.programs(s public.selection = public.selection(), max_rows integer = 20)
RETURNS TABLE (program text, jobs bigint, runs bigint, users bigint, core_hours float8,
               share_pct float8, held_core_hours float8, compute_pct float8, mpi_pct float8,
               io_pct float8, idle_pct float8, imbalance_core_hours float8,
               unused_core_hours float8, gain_core_hours float8, examples json)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s, by_owner => true);
BEGIN
    RETURN QUERY
    WITH owned AS (
        SELECT owner_id, max(example) AS example, sum(jobs) AS jobs, sum(runs) AS runs,
               sum(cpu_ms) AS cpu_ms, sum(compute_ms) AS compute_ms, sum(mpi_ms) AS mpi_ms,
               sum(io_ms) AS io_ms, sum(idle_ms) AS idle_ms, sum(imbalance_ms) AS imbalance_ms,
               sum(unused_ms) AS unused_ms, sum(gain_ms) AS gain_ms
        FROM store.totals
        WHERE store.has_owner(r, owner_id) AND store.has_period(r, span, period) AND jobs > 0
        GROUP BY owner_id
    ),
    top AS (
        SELECT program, sum(jobs) AS jobs, sum(runs) AS runs, count(DISTINCT uid) AS users,
               sum(cpu_ms) AS cpu_ms, sum(sum(cpu_ms)) OVER () AS all_ms,
               sum(compute_ms + mpi_ms + io_ms + idle_ms) AS held_ms,
               sum(compute_ms) AS compute_ms, sum(mpi_ms) AS mpi_ms, sum(io_ms) AS io_ms,
               sum(idle_ms) AS idle_ms, sum(imbalance_ms) AS imbalance_ms,
               sum(unused_ms) AS unused_ms, sum(gain_ms) AS gain_ms,
               (array_agg(example ORDER BY example DESC NULLS LAST))[:3] AS ids
        FROM owned
        JOIN store.owners USING (owner_id)
        WHERE program IS NOT NULL
        GROUP BY program
        ORDER BY cpu_ms DESC, program
        LIMIT max_rows
    )
    SELECT program, jobs::bigint, runs::bigint, users, store.hours(cpu_ms),
           store.pct(cpu_ms, all_ms), store.hours(held_ms), store.pct(compute_ms, held_ms),
           store.pct(mpi_ms, held_ms), store.pct(io_ms, held_ms), store.pct(idle_ms, held_ms),
           store.hours(imbalance_ms), store.hours(unused_ms), store.hours(gain_ms),
           store.examples(ids)
    FROM top
    ORDER BY cpu_ms DESC, program;
END
$$;
