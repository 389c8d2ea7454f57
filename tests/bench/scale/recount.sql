-- Holds the answers against a recount from each job's facts, which uses none of the sums.
-- SELECT recount.wrong_answers(selection(...)) gives the questions that differ.
CREATE SCHEMA recount;

CREATE FUNCTION recount.facts(s selection)
RETURNS TABLE (f store.facts, cluster text, uid bigint, program text) LANGUAGE sql STABLE AS $$
    SELECT f, cluster, uid, program
    FROM store.facts AS f
    JOIN store.owners USING (owner_id)
    WHERE store.selects(s, cluster, partition, account, uid, user_name, program)
      AND filed_on BETWEEN coalesce(s.since, '-infinity') AND coalesce(s.until, 'infinity')
$$;

CREATE FUNCTION recount.elements(s selection, topic store.topic)
RETURNS TABLE (stored_id bigint, day date, cluster text, uid bigint, program text, item_id integer,
               amount float8, extra float8)
LANGUAGE sql STABLE AS $$
    SELECT (f).stored_id, (f).filed_on, cluster, uid, program,
           unnest(store.part_of((f).items, (f).starts, topic)),
           unnest(store.part_of((f).amounts, (f).starts, topic)),
           unnest(store.part_of((f).extras, (f).starts, topic))
    FROM recount.facts(s)
$$;

-- Counting distinct jobs takes a sort, so that is done for the largest items alone.
CREATE FUNCTION recount.items(s selection, topic store.topic)
RETURNS TABLE (hours float8, names text[], jobs bigint, programs bigint, users bigint,
               first_day date, last_day date)
LANGUAGE sql STABLE AS $$
    SELECT store.hours(sum(amount)), (SELECT names FROM store.items WHERE item_id = e.item_id),
           count(DISTINCT stored_id), count(DISTINCT hashtextextended(program, 1)),
           count(DISTINCT uid), min(day), max(day)
    FROM recount.elements(s, topic) AS e
    WHERE item_id IN (SELECT item_id FROM recount.elements(s, topic)
                      GROUP BY item_id ORDER BY sum(amount) DESC, item_id LIMIT 20)
    GROUP BY item_id
$$;

-- Whether the sums of a whole account or program are read, and hold every item as the facts do.
CREATE FUNCTION recount.group_agrees(s selection) RETURNS boolean LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    r store.reach := store.reach_of(s);
    topic store.topic;
BEGIN
    FOREACH topic IN ARRAY '{node, library, function}'::store.topic[] LOOP
        IF NOT store.reads_groups(r, topic)
           OR ARRAY(SELECT summed::text FROM store.item_sums(r, topic) AS summed ORDER BY item_id)
              <> ARRAY(SELECT (item_id, count(DISTINCT stored_id), sum(amount), sum(extra))::text
                       FROM recount.elements(s, topic) GROUP BY item_id ORDER BY item_id) THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN (SELECT (jobs, core_hours) FROM basis(s))
           = (SELECT (count(DISTINCT (f).stored_id), store.hours(coalesce(sum((f).cpu_ms), 0)))
              FROM recount.facts(s));
END
$$;

CREATE TABLE recount.pairs (question text, answer text, recount text);
INSERT INTO recount.pairs VALUES
    ('basis',
     'SELECT jobs, core_hours, since, until FROM basis($1)',
     'SELECT count(DISTINCT (f).stored_id), store.hours(coalesce(sum((f).cpu_ms), 0)),
             min((f).filed_on), max((f).filed_on)
      FROM recount.facts($1)'),
    ('overview',
     'SELECT period, jobs, core_hours, imbalance_core_hours FROM overview($1)',
     'SELECT date_trunc(''week'', (f).filed_on::timestamp)::date, count(DISTINCT (f).stored_id),
             store.hours(sum((f).cpu_ms)), store.hours(sum((f).imbalance_ms))
      FROM recount.facts($1) GROUP BY 1'),
    ('quality',
     'SELECT period, incomplete_jobs, ranks_missing, unnamed_pct FROM quality($1, 20, ''month'')',
     'SELECT date_trunc(''month'', (f).filed_on::timestamp)::date,
             count(DISTINCT (f).stored_id) FILTER (WHERE NOT (f).complete),
             sum((f).ranks_missing), store.pct(sum((f).unnamed_ms), sum((f).cpu_ms))
      FROM recount.facts($1) GROUP BY 1'),
    ('savings',
     'SELECT gain_core_hours, uid, jobs FROM savings($1)',
     'SELECT store.hours(sum((f).gain_ms)), uid, count(DISTINCT (f).stored_id)
      FROM recount.facts($1) GROUP BY cluster, uid HAVING sum((f).gain_ms) > 0'),
    ('programs',
     'SELECT core_hours, program, jobs, runs, users FROM programs($1)',
     'SELECT store.hours(sum((f).cpu_ms)), program, count(*), sum((f).runs), count(DISTINCT uid)
      FROM recount.facts($1) WHERE program IS NOT NULL GROUP BY program'),
    ('hotspots',
     'SELECT core_hours, function, library, jobs, programs, users FROM hotspots($1)',
     'SELECT hours, names[1], names[2], jobs, programs, users FROM recount.items($1, ''function'')'),
    ('libraries',
     'SELECT core_hours, path, build_id, jobs, users, first_used, last_used FROM libraries($1)',
     'SELECT hours, names[1], names[3], jobs, users, first_day, last_day
      FROM recount.items($1, ''library'')'),
    ('mpi',
     'SELECT core_hours, call, caller, program, jobs, users FROM mpi($1)',
     'SELECT hours, names[1], names[2], names[3], jobs, users FROM recount.items($1, ''call'')'),
    ('usage',
     'SELECT core_hours, uid, jobs
      FROM usage($1, 20, ''user'', (SELECT function FROM hotspots($1, 1)),
                 (SELECT library FROM hotspots($1, 1)))',
     'SELECT store.hours(sum(amount)), uid, count(DISTINCT stored_id)
      FROM recount.elements($1, ''function'')
      WHERE item_id = (SELECT item_id FROM store.items, hotspots($1, 1)
                       WHERE names = ARRAY[function, library, function_group])
      GROUP BY cluster, uid'),
    ('usage by program',
     'SELECT core_hours, program, jobs, users
      FROM usage($1, 20, ''program'', (SELECT function FROM hotspots($1, 1)),
                 (SELECT library FROM hotspots($1, 1)))',
     'SELECT store.hours(sum(amount)), program, count(*), count(DISTINCT uid)
      FROM recount.elements($1, ''function'')
      WHERE item_id = (SELECT item_id FROM store.items, hotspots($1, 1)
                       WHERE names = ARRAY[function, library, function_group])
      GROUP BY program'),
    ('imbalance by run',
     'SELECT lost_core_hours, uid, day FROM imbalance($1)',
     'SELECT store.hours(lost_ms), uid, filed_on
      FROM recount.facts($1)
      JOIN store.imbalanced_runs ON (stored_id, owner_id) = ((f).stored_id, (f).owner_id)'),
    ('imbalance by user',
     'SELECT lost_core_hours, uid, jobs FROM imbalance($1, 20, ''user'')',
     'SELECT store.hours(sum((f).imbalance_ms)), uid, count(DISTINCT (f).stored_id)
      FROM recount.facts($1) WHERE (f).imbalance_ms > 0 GROUP BY cluster, uid'),
    ('advice',
     'SELECT gain_core_hours, uid, program, finding, jobs, last_seen FROM advice($1)',
     'SELECT store.hours(sum(amount)), uid, program, names[1], count(*), max(day)
      FROM recount.elements($1, ''finding'') JOIN store.items USING (item_id)
      GROUP BY cluster, uid, program, names[1]'),
    ('nodes',
     'SELECT node, ratio, comparisons, slow_comparisons FROM nodes($1, NULL) ORDER BY 1 DESC LIMIT 20',
     'SELECT names[1], round(sum(amount) / sum(extra) * 1e4) / 1e4, count(*),
             count(*) FILTER (WHERE names[4] = ''slow'')
      FROM recount.elements($1, ''node'') JOIN store.items USING (item_id) GROUP BY names[1]'),
    ('scaling',
     'SELECT sum(runs), workload FROM scaling($1, NULL) GROUP BY place, workload
      ORDER BY 1 DESC LIMIT 20',
     'SELECT sum(extra), names[2]
      FROM recount.elements($1, ''workload'') JOIN store.items USING (item_id)
      GROUP BY names[1:4], names[2] HAVING min(item_id) < max(item_id)');

-- An answer is right if all its rows are in the recount, and have its 20 largest first columns.
CREATE FUNCTION recount.wrong_answers(s selection) RETURNS SETOF text LANGUAGE plpgsql
SET work_mem = '256MB' SET jit = off AS $$
DECLARE
    pair recount.pairs;
    agrees boolean;
BEGIN
    FOR pair IN TABLE recount.pairs LOOP
        EXECUTE format(
            'WITH answer (size) AS MATERIALIZED (%s), recount (size) AS MATERIALIZED (%s)
             SELECT NOT EXISTS (TABLE answer EXCEPT TABLE recount)
                    AND ARRAY(SELECT size FROM answer ORDER BY size DESC)::text
                        = ARRAY(SELECT size FROM recount ORDER BY size DESC LIMIT 20)::text',
            pair.answer, pair.recount)
        INTO agrees USING s;
        IF NOT agrees THEN
            RETURN NEXT format('%s of %s', pair.question, s);
        END IF;
    END LOOP;
END
$$;
