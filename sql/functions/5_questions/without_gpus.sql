-- Four questions as they were before they told of GPUs. A site's older views still call these.

CREATE OR REPLACE FUNCTION store.overview(s public.selection = public.selection(),
                                          max_rows integer = 20, per text = 'week')
RETURNS TABLE (period date, jobs bigint, runs bigint, core_hours float8, held_core_hours float8,
               compute_pct float8, mpi_pct float8, io_pct float8, idle_pct float8,
               imbalance_core_hours float8, unused_core_hours float8, gain_core_hours float8,
               examples json)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT period, jobs, runs, core_hours, held_core_hours, compute_pct, mpi_pct, io_pct, idle_pct,
           imbalance_core_hours, unused_core_hours, gain_core_hours, examples
    FROM public.overview(s, max_rows, per)
$$;

REVOKE EXECUTE ON FUNCTION store.overview(public.selection, integer, text) FROM PUBLIC;

CREATE OR REPLACE FUNCTION store.programs(s public.selection = public.selection(),
                                          max_rows integer = 20)
RETURNS TABLE (program text, jobs bigint, runs bigint, users bigint, core_hours float8,
               share_pct float8, held_core_hours float8, compute_pct float8, mpi_pct float8,
               io_pct float8, idle_pct float8, imbalance_core_hours float8,
               unused_core_hours float8, gain_core_hours float8, examples json)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT program, jobs, runs, users, core_hours, share_pct, held_core_hours, compute_pct, mpi_pct,
           io_pct, idle_pct, imbalance_core_hours, unused_core_hours, gain_core_hours, examples
    FROM public.programs(s, max_rows)
$$;

REVOKE EXECUTE ON FUNCTION store.programs(public.selection, integer) FROM PUBLIC;

CREATE OR REPLACE FUNCTION store.advice(s public.selection = public.selection(),
                                        max_rows integer = 20, of_finding text = NULL)
RETURNS TABLE (cluster text, user_name text, uid bigint, program text, finding text,
               gain_core_hours float8, core_hours float8, jobs bigint, last_seen date, examples json)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT cluster, user_name, uid, program, finding, gain_core_hours, core_hours, jobs, last_seen,
           examples
    FROM public.advice(s, max_rows, of_finding)
$$;

REVOKE EXECUTE ON FUNCTION store.advice(public.selection, integer, text) FROM PUBLIC;

CREATE OR REPLACE FUNCTION store.nodes(s public.selection = public.selection(),
                                       max_rows integer = 20)
RETURNS TABLE (cluster text, node text, verdict text, ratio float8, recent_ratio float8,
               comparisons bigint, slow_comparisons bigint, core_hours float8, programs bigint,
               users bigint, examples json)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT cluster, node, verdict, ratio, recent_ratio, comparisons, slow_comparisons, core_hours,
           programs, users, examples
    FROM public.nodes(s, NULL)
    WHERE gpu IS NULL
    LIMIT max_rows
$$;

REVOKE EXECUTE ON FUNCTION store.nodes(public.selection, integer) FROM PUBLIC;
