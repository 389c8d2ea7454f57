-- Sums for a group: all jobs of one account, or of one program, on a cluster. A large group has
-- thousands of owners, whose sums are too many to add up for each question.
--
-- A group has no row of its own. Its key is that of sql/functions' store.group_key.

-- A job with several programs counts once for its account, and once for each program.
CREATE TABLE IF NOT EXISTS store.group_totals (
    cpu_ms    double precision NOT NULL,
    held_ms   double precision NOT NULL,
    jobs      integer NOT NULL,
    day       date NOT NULL,
    group_key bytea NOT NULL,
    PRIMARY KEY (group_key, day)
) WITH (fillfactor = 90);

-- By day and month, and only of the topics of which a job has many items: nodes, libraries and functions.
CREATE TABLE IF NOT EXISTS store.group_amounts (
    topic     store.topic NOT NULL,
    span      store.span NOT NULL,
    period    date NOT NULL,
    group_key bytea NOT NULL,
    items     integer[],
    jobs      integer[],
    amounts   double precision[],
    extras    double precision[],
    PRIMARY KEY (group_key, topic, span, period)
);

-- Copies of the facts that group_amounts has yet to add, or with sign = -1 to take out. Its rows are
-- too long to write for each batch, so the questions read both tables.
CREATE TABLE IF NOT EXISTS store.group_backlog (
    entry    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sign     integer NOT NULL,
    owner_id integer NOT NULL,
    filed_on date NOT NULL,
    starts   integer[] NOT NULL,
    items    integer[] NOT NULL,
    amounts  double precision[] NOT NULL,
    extras   double precision[],
    repeats  integer[]
);

TRUNCATE store.group_totals, store.group_amounts, store.group_backlog;

CREATE TEMPORARY TABLE members AS
SELECT owner_id, is_program,
       substr(sha256(convert_to(ARRAY[cluster, is_program::text, name]::text, 'UTF8')), 1, 16)
           AS group_key
FROM store.owners
CROSS JOIN LATERAL (VALUES (false, account), (true, program)) AS named (is_program, name)
WHERE name IS NOT NULL;

ANALYZE members;

INSERT INTO store.group_totals
SELECT sum(cpu_ms), sum(compute_ms + mpi_ms + io_ms + idle_ms),
       sum(CASE WHEN is_program THEN jobs ELSE first_jobs END), period, group_key
FROM store.totals
JOIN members USING (owner_id)
WHERE span = 'day' AND jobs > 0
GROUP BY group_key, period
ORDER BY group_key, period;

-- A month at a time, which bounds the memory.
DO $$
DECLARE
    month date;
    old_work_mem text := current_setting('work_mem');
BEGIN
    SET LOCAL work_mem = '128MB';
    FOR month IN SELECT DISTINCT date_trunc('month', filed_on::timestamp) FROM store.facts LOOP
        INSERT INTO store.group_amounts
        SELECT topic, span, period, group_key, array_agg(item_id), array_agg(jobs), array_agg(amount),
               array_agg(extra) FILTER (WHERE extra IS NOT NULL)
        FROM (SELECT topic, span, period, group_key, item_id, sum(jobs)::integer AS jobs,
                     sum(amount) AS amount, sum(extra) AS extra
              FROM (SELECT topic, filed_on, group_key, item_id,
                           count(*) FILTER (WHERE is_program OR repeats IS NULL
                                                  OR item_id <> ALL (repeats))::integer AS jobs,
                           sum(amount) AS amount, sum(extra) AS extra
                    FROM (SELECT topic, filed_on, group_key, is_program, repeats,
                                 unnest(items[starts[n] : starts[n + 1] - 1]) AS item_id,
                                 unnest(amounts[starts[n] : starts[n + 1] - 1]) AS amount,
                                 unnest(extras[starts[n] : starts[n + 1] - 1]) AS extra
                          FROM store.facts
                          JOIN members USING (owner_id)
                          CROSS JOIN (VALUES ('node'::store.topic, 3), ('library', 6), ('function', 7))
                              AS topics (topic, n)
                          WHERE filed_on >= month AND filed_on < month + interval '1 month'
                         ) AS element
                    GROUP BY topic, filed_on, group_key, item_id) AS daily
              CROSS JOIN LATERAL (VALUES ('day'::store.span, filed_on), ('month', month))
                  AS periods (span, period)
              GROUP BY topic, span, period, group_key, item_id) AS summed
        GROUP BY topic, span, period, group_key;
    END LOOP;
    PERFORM set_config('work_mem', old_work_mem, true);
END
$$;

DROP TABLE members;
ANALYZE store.group_totals, store.group_amounts;
