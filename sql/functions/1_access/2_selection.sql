-- Which jobs a question is about. The type public.selection holds the filters and the asker's scope.

-- An empty text counts as null, since that is what a dashboard's unset variable gives.
CREATE OR REPLACE FUNCTION public.selection(since date = NULL, until date = NULL,
                                            cluster text = NULL, partition text = NULL,
                                            account text = NULL, user_name text = NULL,
                                            program text = NULL)
RETURNS public.selection LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(since, until, nullif(cluster, ''), nullif(partition, ''), nullif(account, ''),
               nullif(user_name, ''), nullif(program, ''), NULL, NULL, NULL)::public.selection
$$;

-- Whether a job with these facts is the asker's to see, and passes all filters but the dates.
CREATE OR REPLACE FUNCTION store.selects(s public.selection, cluster text, partition text,
                                         account text, uid bigint, user_name text, program text)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT store.may_read(s.scope_clusters, s.scope_uid, s.scope_accounts, cluster, uid, account)
       AND (s.cluster IS NULL OR cluster = s.cluster)
       AND (s.partition IS NULL OR partition = s.partition)
       AND (s.account IS NULL OR account = s.account)
       AND (s.user_name IS NULL OR s.user_name IN (user_name, uid::text))
       AND (s.program IS NULL OR program = s.program)
$$;
