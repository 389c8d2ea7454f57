-- The GPU time of a reach. Whatever had none has no row, and so null in an answer.

-- Of each owner: with '' as its finding, all of it.
CREATE OR REPLACE FUNCTION store.gpu_sums(r store.reach)
RETURNS TABLE (owner_id integer, finding text, held_ms double precision, busy_ms double precision,
               idle_ms double precision, gain_ms double precision)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT owner_id, finding, sum(held_ms), sum(busy_ms), sum(idle_ms), sum(gain_ms)
    FROM store.gpu_totals
    WHERE store.has_owner(r, owner_id) AND store.has_period(r, span, period) AND jobs > 0
    GROUP BY owner_id, finding
$$;

-- In the periods of store.by_period. With `per` as 'all' there is one, which has no first day.
CREATE OR REPLACE FUNCTION store.gpus_by_period(s public.selection, per text)
RETURNS TABLE (first_day date, gpu_held_ms double precision, gpu_busy_ms double precision,
               gpu_idle_ms double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    r store.reach;
BEGIN
    PERFORM store.check_choice(per, '{day, week, month, all}');
    IF NOT EXISTS (SELECT FROM store.gpu_totals) THEN
        RETURN;
    END IF;
    r := store.reach_of(s);
    RETURN QUERY
    SELECT date_trunc(nullif(per, 'all'), period::timestamp)::date, sum(held_ms), sum(busy_ms),
           sum(idle_ms)
    FROM store.gpu_totals
    WHERE span = 'day' AND period BETWEEN r.since AND r.until AND jobs > 0 AND finding = ''
      AND owner_id = ANY (CASE WHEN NOT r.by_owner THEN r.places
                               ELSE coalesce(r.owners, ARRAY(SELECT owner_id FROM store.owners
                                                             WHERE uid IS NULL)) END)
    GROUP BY 1;
END
$$;

CREATE OR REPLACE FUNCTION store.is_ordered_by_gpus(order_by text)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF order_by IS NULL OR order_by NOT IN ('cores', 'gpus') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('order_by must be cores or gpus, not %L', order_by);
    END IF;
    RETURN order_by = 'gpus';
END
$$;
