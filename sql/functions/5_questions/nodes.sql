-- Each node's compute time against its peers' in the same runs, and each GPU's clock likewise.

-- A node is to blame only if it is also slow without the part of a run in which it was so most often.
-- `blame` is null with too few comparisons.
CREATE OR REPLACE FUNCTION store.judge_nodes(r store.reach)
RETURNS TABLE (cluster text, node text, gpu text, own_ms float8, peers_ms float8, comparisons bigint,
               slow_comparisons bigint, slow_items integer[], blame integer)
LANGUAGE plpgsql STABLE SET enable_sort = off SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH parts AS (
        SELECT names[2] AS cluster, names[1] AS node, coalesce(names[5], '') AS gpu,
               sum(amount) AS own_ms, sum(extra) AS peers_ms,
               sum(jobs) AS compared, coalesce(sum(jobs) FILTER (WHERE names[4] = 'slow'), 0) AS slow,
               min(item_id) FILTER (WHERE names[4] = 'slow') AS slow_item
        FROM (SELECT item_id, jobs::float8, amount, extra FROM store.item_sums(r, 'node')) AS summed
        JOIN store.items USING (item_id)
        WHERE topic = 'node'
        GROUP BY names[2], names[1], names[5], names[3]
    ),
    whole AS (
        SELECT cluster, node, gpu, sum(own_ms) AS own_ms, sum(peers_ms) AS peers_ms,
               sum(compared) AS compared, sum(slow) AS slow, max(ARRAY[slow, compared]) AS usual,
               array_agg(slow_item) FILTER (WHERE slow > 0) AS slow_items
        FROM parts
        GROUP BY cluster, node, gpu
    )
    SELECT cluster, node, gpu, own_ms, peers_ms, compared::bigint, slow::bigint, slow_items,
           CASE WHEN compared < 5 THEN NULL
                WHEN slow <= 0.5 * compared THEN 0
                WHEN slow < greatest(5, 0.75 * compared) THEN 1
                WHEN slow - usual[1] < greatest(2, 0.75 * (compared - usual[2])) THEN 1
                ELSE 2 END
    FROM whole;
END
$$;

CREATE OR REPLACE FUNCTION public.nodes(s public.selection = public.selection(),
                                        max_rows integer = 20)
RETURNS TABLE (cluster text, node text, verdict text, ratio float8, recent_ratio float8,
               comparisons bigint, slow_comparisons bigint, core_hours float8, programs bigint,
               users bigint, examples json, gpu text)
LANGUAGE plpgsql STABLE
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB'
SET random_page_cost = 1.5
AS $$
#variable_conflict use_column
DECLARE
    r store.reach := store.reach_of(s);
    lately store.reach := store.narrow(r, (SELECT max(day) FROM store.daily_times(r)) - 13, NULL);
BEGIN
    RETURN QUERY
    SELECT cluster, node, coalesce(('{fine, unclear, slow}'::text[])[blame + 1], 'unknown'),
           round(ratio * 1e4) / 1e4, round(recent_ratio * 1e4) / 1e4, comparisons, slow_comparisons,
           store.hours(CASE WHEN gpu = '' THEN own_ms END), who.programs, who.users, who.examples,
           nullif(gpu, '')
    FROM (SELECT cluster, node, gpu, greatest(whole.blame, recent.blame) AS blame,
                 whole.own_ms / whole.peers_ms AS ratio,
                 recent.own_ms / recent.peers_ms AS recent_ratio, whole.comparisons,
                 whole.slow_comparisons, whole.own_ms, whole.slow_items
          FROM store.judge_nodes(r) AS whole
          LEFT JOIN store.judge_nodes(lately) AS recent USING (cluster, node, gpu)
          ORDER BY greatest(whole.blame, recent.blame, 0) DESC, ratio DESC, cluster, node, gpu
          LIMIT max_rows) AS top
    CROSS JOIN LATERAL store.users_of(r, coalesce(slow_items, '{}')) AS who
    ORDER BY coalesce(blame, 0) DESC, top.ratio DESC, cluster, node, top.gpu;
END
$$;

REVOKE EXECUTE ON FUNCTION public.nodes(public.selection, integer) FROM PUBLIC;
