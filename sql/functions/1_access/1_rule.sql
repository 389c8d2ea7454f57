-- The rule of access, by which the job list, the reports and the questions all reach jobs.
--
-- siteprofd gives an asker's scope as four values (ingest/auth/access.c):
--   clusters  on which the asker is somebody, or null for all
--   reader    their uid, or null for staff
--   only_job  the stored job that their link opens, or null
--   accounts  those that they manage, each as cluster/account, or null
--
-- These functions are inlined, and a scope is a constant where they are. The planner sees only the
-- conditions that are left for this asker, and so finds the index that fits.

-- The tests for null change no outcome. They let it drop the last branch, or use jobs_by_account.
CREATE OR REPLACE FUNCTION store.may_read(clusters text[], reader bigint, accounts text[],
                                          cluster text, uid bigint, account text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (clusters IS NULL OR cluster = ANY (clusters))
       AND (reader IS NULL OR uid = reader
            OR (accounts IS NOT NULL AND account IS NOT NULL
                AND cluster || '/' || account = ANY (accounts)))
$$;

-- For a scope as siteprofd sends it, with commas in its lists.
CREATE OR REPLACE FUNCTION store.may_read_job(clusters text, reader bigint, only_job bigint,
                                              accounts text, cluster text, uid bigint,
                                              account text, stored_id bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT store.may_read(string_to_array(clusters, ','), reader, string_to_array(accounts, ','),
                          cluster, uid, account)
       AND (only_job IS NULL OR stored_id = only_job)
$$;

-- A selection, limited to such a scope. A link to one job opens no sums.
CREATE OR REPLACE FUNCTION store.within_scope(clusters text, reader bigint, only_job bigint,
                                              accounts text, s public.selection)
RETURNS public.selection LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    s.scope_clusters := CASE WHEN only_job IS NULL THEN string_to_array(clusters, ',') ELSE '{}' END;
    s.scope_uid := reader;
    s.scope_accounts := string_to_array(accounts, ',');
    RETURN s;
END
$$;

-- Staff, and whoever asks in SQL.
CREATE OR REPLACE FUNCTION store.reads_every_user(s public.selection)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT s.scope_uid IS NULL
$$;

-- False if the uid alone rules a job out, which spares a look at the job.
CREATE OR REPLACE FUNCTION store.may_read_some_of(s public.selection, uid bigint)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT store.may_read(NULL, s.scope_uid, NULL, NULL, uid, NULL) OR s.scope_accounts IS NOT NULL
$$;
