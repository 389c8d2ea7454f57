-- GPU time in the questions. Only jobs with GPUs have rows here, and no job stored before has any.

-- What a job adds, for each of its programs: a row with '' as its finding, and one for each finding
-- about GPUs, which repeats the three times. Like store.facts, the rows outlive their jobs.
CREATE TABLE IF NOT EXISTS store.gpu_facts (
    stored_id bigint NOT NULL,
    held_ms   double precision NOT NULL,
    busy_ms   double precision NOT NULL,
    idle_ms   double precision NOT NULL,
    gain_ms   double precision NOT NULL,
    owner_id  integer NOT NULL,
    filed_on  date NOT NULL,
    finding   text NOT NULL,
    PRIMARY KEY (stored_id, owner_id, finding)
);

-- Their sums: of an owner by day, month and for all time, and of a place by day.
CREATE TABLE IF NOT EXISTS store.gpu_totals (
    held_ms  double precision NOT NULL,
    busy_ms  double precision NOT NULL,
    idle_ms  double precision NOT NULL,
    gain_ms  double precision NOT NULL,
    jobs     integer NOT NULL,
    owner_id integer NOT NULL,
    span     store.span NOT NULL,
    period   date NOT NULL,
    finding  text NOT NULL,
    PRIMARY KEY (owner_id, span, period, finding)
) WITH (fillfactor = 90);

CREATE INDEX IF NOT EXISTS gpu_totals_by_period ON store.gpu_totals (span, period);

-- Four questions get more columns, which PostgreSQL cannot add in place. Each moves to the schema
-- "store", where a site's views go on using it, and an empty one with its grants takes its name.
DO $$
DECLARE
    hours CONSTANT text := 'gpu_hours float8, gpu_used_hours float8, gpu_lost_hours float8';
    ordering CONSTANT text := ', order_by text = ''cores''';
    question record;
    made regprocedure;
    privilege record;
BEGIN
    FOR question IN
        SELECT p.oid::regprocedure AS old, proname, proowner::regrole AS owner,
               coalesce(proacl, acldefault('f', proowner)) AS grants,
               pg_get_function_arguments(p.oid) || more_arguments AS arguments,
               rtrim(pg_get_function_result(p.oid), ')') || ', ' || more_columns || ')' AS result
        FROM (VALUES ('public.overview(public.selection, integer, text)', '', hours),
                     ('public.programs(public.selection, integer)', ordering, hours),
                     ('public.advice(public.selection, integer, text)', ordering,
                      'gain_gpu_hours float8, ' || hours),
                     ('public.nodes(public.selection, integer)', '', 'gpu text'))
             AS changed (signature, more_arguments, more_columns)
        JOIN pg_proc AS p ON p.oid = to_regprocedure(signature)
        WHERE pg_get_function_result(p.oid) NOT LIKE '%gpu%'
    LOOP
        EXECUTE format('ALTER FUNCTION %s SET SCHEMA store', question.old);
        EXECUTE format('CREATE FUNCTION public.%I(%s) RETURNS %s '
                       'LANGUAGE plpgsql SECURITY DEFINER AS $body$ BEGIN END $body$',
                       question.proname, question.arguments, question.result);
        made := (SELECT oid FROM pg_proc
                 WHERE pronamespace = 'public'::regnamespace AND proname = question.proname
                 ORDER BY oid DESC
                 LIMIT 1);
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', made);
        FOR privilege IN SELECT * FROM aclexplode(question.grants) WHERE grantee <> question.owner LOOP
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s%s', made,
                           coalesce(nullif(privilege.grantee, 0)::regrole::text, 'PUBLIC'),
                           CASE WHEN privilege.is_grantable THEN ' WITH GRANT OPTION' END);
        END LOOP;
    END LOOP;
END
$$;
