-- Which jobs a question is about. A null field does not restrict.
CREATE TYPE public.selection AS (
    since          date,
    until          date,
    cluster        text,
    partition      text,
    account        text,
    user_name      text, -- or a uid
    program        text,

    -- What the asker may see, which siteprofd fills in: see ingest/access.c.
    scope_clusters text[],
    scope_uid      bigint,
    scope_accounts text[] -- each as cluster/account
);

-- An empty text counts as null, since that is what a dashboard's unset variable gives.
CREATE FUNCTION public.selection(since date = NULL, until date = NULL, cluster text = NULL,
                                 partition text = NULL, account text = NULL,
                                 user_name text = NULL, program text = NULL)
RETURNS public.selection LANGUAGE sql IMMUTABLE
RETURN ROW(since, until, nullif(cluster, ''), nullif(partition, ''), nullif(account, ''),
           nullif(user_name, ''), nullif(program, ''), NULL, NULL, NULL)::public.selection;

-- Whether a job with these facts is the asker's to see, and passes all filters but the dates.
CREATE FUNCTION store.selects(s public.selection, cluster text, partition text, account text,
                              uid bigint, user_name text, program text)
RETURNS boolean LANGUAGE sql STABLE
RETURN (s.scope_clusters IS NULL OR cluster = ANY (s.scope_clusters))
   AND (s.scope_uid IS NULL OR uid = s.scope_uid
        OR cluster || '/' || account = ANY (s.scope_accounts))
   AND (s.cluster IS NULL OR cluster = s.cluster)
   AND (s.partition IS NULL OR partition = s.partition)
   AND (s.account IS NULL OR account = s.account)
   AND (s.user_name IS NULL OR s.user_name IN (user_name, uid::text))
   AND (s.program IS NULL OR program = s.program);
