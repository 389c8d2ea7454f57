-- The programs that use the machine.

CREATE OR REPLACE FUNCTION public.programs(s public.selection = public.selection(),
                                           max_rows integer = 20)
RETURNS TABLE (program text, jobs bigint, runs bigint, users bigint, core_hours float8,
               share_pct float8, held_core_hours float8, compute_pct float8, mpi_pct float8,
               io_pct float8, idle_pct float8, imbalance_core_hours float8,
               unused_core_hours float8, gain_core_hours float8, examples json)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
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

REVOKE EXECUTE ON FUNCTION public.programs(public.selection, integer) FROM PUBLIC;
