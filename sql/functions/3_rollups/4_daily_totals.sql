-- The daily totals by program and by function: the sums of store.daily_facts, and their views.
-- Names can be too long for an index, so a row's key is a hash of the columns before it.

CREATE OR REPLACE FUNCTION store.sum_run_days(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.run_days AS old
    SELECT filed_on, cluster, uid, user_name, account, program,
           sha256(convert_to((cluster, uid, user_name, account, program)::text, 'UTF8')),
           sign * sum(runs), sign * sum(ranks), sign * sum(cpu_s)
    FROM store.daily_facts AS f
    CROSS JOIN LATERAL (SELECT * FROM store.owners WHERE owner_id = f.owner_id OFFSET 0) AS owner
    WHERE stored_id = ANY (ids)
    GROUP BY filed_on, cluster, uid, user_name, account, program
    ON CONFLICT (day, key) DO UPDATE
    SET runs = old.runs + excluded.runs,
        ranks = old.ranks + excluded.ranks,
        cpu_s = old.cpu_s + excluded.cpu_s;
END
$$;

CREATE OR REPLACE FUNCTION store.sum_function_days(ids bigint[], sign integer)
RETURNS void LANGUAGE plpgsql SET enable_sort = off AS $$
BEGIN
    INSERT INTO store.function_days AS old
    SELECT filed_on, cluster, uid, user_name, account, program, function, library, function_group,
           sha256(convert_to((cluster, uid, user_name, account, program,
                              function, library, function_group)::text, 'UTF8')),
           sign * sum(one.runs), sign * sum(one.cpu_s)
    FROM (SELECT owner_id, filed_on, item_id, sum(runs) AS runs, sum(cpu_s) AS cpu_s
          FROM (SELECT owner_id, filed_on, unnest(functions) AS item_id, unnest(function_runs) AS runs,
                       unnest(function_cpu_s) AS cpu_s
                FROM store.daily_facts
                WHERE stored_id = ANY (ids)) AS element
          GROUP BY owner_id, filed_on, item_id) AS one
    CROSS JOIN LATERAL (SELECT * FROM store.owners WHERE owner_id = one.owner_id OFFSET 0) AS owner
    CROSS JOIN LATERAL (SELECT names[1], names[2], names[3]
                        FROM store.items
                        WHERE item_id = one.item_id
                        OFFSET 0) AS item (function, library, function_group)
    GROUP BY filed_on, cluster, uid, user_name, account, program, function, library, function_group
    ON CONFLICT (day, key) DO UPDATE
    SET runs = old.runs + excluded.runs,
        cpu_s = old.cpu_s + excluded.cpu_s;
END
$$;

CREATE OR REPLACE VIEW public.run_days AS
SELECT day, cluster, user_name, account, program, runs, ranks, trim_scale(cpu_s) AS cpu_s
FROM store.run_days
WHERE runs > 0;

CREATE OR REPLACE VIEW public.function_days AS
SELECT day, cluster, user_name, account, program, function, library, function_group, runs,
       trim_scale(cpu_s) AS cpu_s
FROM store.function_days
WHERE runs > 0;
