-- Sets the stored jobs aside, numbered from 0, as the models that fill_month.sql copies.
CREATE SCHEMA model;

CREATE TABLE model.jobs AS
SELECT row_number() OVER (ORDER BY stored_id) - 1 AS number, * FROM store.jobs;

SELECT format('CREATE TABLE model.%1$I AS SELECT * FROM store.%1$I', name),
       format('CREATE INDEX ON model.%I (stored_id)', name)
FROM unnest(store.partitioned_tables()) AS name \gexec

ANALYZE;
