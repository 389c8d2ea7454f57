-- Stores an upload with the job that it belongs to.

-- An upload's envelope.
CREATE TYPE store.envelope AS (
    cluster       text,
    job_id        bigint,
    restart_count bigint,
    array_job_id  bigint,
    array_task_id bigint,
    uid           bigint,
    user_name     text,
    job_name      text,
    mode          text,
    started_at    timestamptz,
    ended_at      timestamptz,
    step_id       bigint,
    node          text,
    step_nodes    integer,
    final         boolean,
    sequence      bigint,
    job_runs_on   boolean -- after this step, and Slurm can be asked for how long
);

-- The stored job that an upload belongs to, if any. Slurm reuses job ids, even for one user, and an
-- upload tells only when its own step ran. So it joins the nearest job that it does not contradict.
CREATE OR REPLACE FUNCTION store.match_job(new store.envelope, OUT its_id bigint, OUT its_day date)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    WITH rule AS (
        SELECT 4294967291 AS batch,
               interval '5 minutes' AS skew, -- between clocks that are right: MUNGE allows no more
               interval '26 hours' AS wrong_clock, -- as far as time zones lie apart
               interval '7 days' AS longest_pause
    )
    SELECT j.stored_id, j.filed_on
    INTO its_id, its_day
    FROM rule
    CROSS JOIN store.jobs AS j
    CROSS JOIN LATERAL (
        SELECT greatest(new.started_at - j.ended_at, j.started_at - new.ended_at, '0') AS pause,
               EXISTS (SELECT FROM store.uploads AS old
                       WHERE (old.stored_id, old.filed_on) = (j.stored_id, j.filed_on)
                         AND (old.step_id, old.node, old.started_at)
                             = (new.step_id, new.node, new.started_at)) AS known
    ) AS fit
    WHERE (j.cluster, j.job_id, j.restart_count, j.uid)
          = (new.cluster, new.job_id, new.restart_count, new.uid)
      AND (j.array_job_id, j.array_task_id) IS NOT DISTINCT FROM (new.array_job_id, new.array_task_id)
      AND (fit.known OR (
          fit.pause < rule.longest_pause

          -- Once retention has dropped a job's uploads, a new merge would forget them.
          AND EXISTS (SELECT FROM store.uploads AS old
                      WHERE (old.stored_id, old.filed_on) = (j.stored_id, j.filed_on)
                      OFFSET 0)

          -- A step starts once on each of its nodes.
          AND NOT EXISTS (
              SELECT FROM store.uploads AS old
              WHERE (old.stored_id, old.filed_on, old.step_id, old.node)
                    = (j.stored_id, j.filed_on, new.step_id, new.node))

          -- It runs on all of them at one time. A few can tell, and asking all would be quadratic.
          -- A node that the step still lacks may have a wrong clock, and have sent once that was mended.
          AND NOT EXISTS (
              SELECT FROM (SELECT step_nodes, final, started_at, ended_at
                           FROM store.uploads
                           WHERE (stored_id, filed_on, step_id) = (j.stored_id, j.filed_on, new.step_id)
                           ORDER BY node
                           LIMIT 8) AS old
              CROSS JOIN LATERAL (
                  SELECT greatest(CASE WHEN old.final THEN new.started_at - old.ended_at END,
                                  CASE WHEN new.final THEN old.started_at - new.ended_at END) AS gap
              ) AS times
              WHERE old.step_nodes <> new.step_nodes
                 OR old.step_nodes = 1
                 OR times.gap > rule.wrong_clock
                 OR (times.gap > rule.skew
                     AND new.step_nodes <= (SELECT count(*)
                                            FROM store.uploads
                                            WHERE (stored_id, filed_on, step_id)
                                                  = (j.stored_id, j.filed_on, new.step_id))))

          -- No step starts after the batch script has ended, or ends before it starts. Between two
          -- nodes that takes more proof: this one began after the other had ended and reached us, is
          -- not dated in the future, and has no upload of its step or, as a script, of its node here.
          AND NOT EXISTS (
              SELECT FROM store.uploads AS old
              CROSS JOIN LATERAL (
                  SELECT greatest(CASE WHEN old.final THEN new.started_at - old.ended_at END,
                                  CASE WHEN new.final THEN old.started_at - new.ended_at END) AS gap
              ) AS times
              WHERE (old.stored_id, old.filed_on) = (j.stored_id, j.filed_on)
                AND old.step_id >= CASE WHEN new.step_id = rule.batch THEN 0 ELSE rule.batch END
                AND (old.step_id = rule.batch OR new.step_id = rule.batch)
                AND CASE WHEN old.node = new.node THEN times.gap > interval '1 second'
                         WHEN times.gap > rule.wrong_clock THEN true
                         WHEN times.gap > rule.skew AND old.final
                              AND new.started_at > old.received_at + rule.skew
                              AND new.ended_at < now() + rule.skew
                         THEN NOT EXISTS (
                             SELECT FROM store.uploads AS kin
                             WHERE (kin.stored_id, kin.filed_on) = (j.stored_id, j.filed_on)
                               AND (kin.step_id = new.step_id
                                    OR (new.step_id = rule.batch AND kin.node = new.node)))
                    END)))
    ORDER BY fit.known DESC, fit.pause, j.stored_id DESC
    LIMIT 1;
END
$$;

-- The least id of a batch script's step, or of an interactive one.
CREATE OR REPLACE FUNCTION store.least_script_id()
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT 4294967290
$$;

-- For how long no other step must end before this one is merged: the longer, the more earlier uploads
-- would be merged again. Slurm numbers a job's steps from 0.
CREATE OR REPLACE FUNCTION store.lull(step_id bigint, nodes bigint, job_over boolean)
RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN job_over OR least(step_id, 3600) * nodes <= 8 THEN interval '0.5 seconds'
                ELSE least(least(step_id, 3600) * nodes, 3600) * interval '1 second' END
$$;

-- A job with its first upload. Its merge is due as store.put_snapshot would make it, which would
-- write the job's row and all its indexes a second time.
CREATE OR REPLACE FUNCTION store.add_job(new store.envelope, its_body bytea,
                                         OUT its_id bigint, OUT its_day date)
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO store.jobs (cluster, job_id, restart_count, array_job_id, array_task_id, uid,
                            started_at, ended_at, user_name, job_name, mode, filed_on, slurm_due,
                            script_running, changes, final_changes, merge_due)
    VALUES (new.cluster, new.job_id, new.restart_count, new.array_job_id, new.array_task_id, new.uid,
            new.started_at, new.ended_at, new.user_name, new.job_name, new.mode,
            least(new.started_at, now())::date, now(), new.job_runs_on, 1, new.final::integer,
            now() + least(CASE WHEN new.final
                               THEN store.lull(new.step_id, new.step_nodes,
                                               new.step_id >= store.least_script_id()) END,
                          '30 seconds'))
    RETURNING stored_id, filed_on INTO its_id, its_day;
    INSERT INTO store.uploads (stored_id, filed_on, started_at, ended_at,
                               step_id, node, step_nodes, final, sequence, body)
    VALUES (its_id, its_day, new.started_at, new.ended_at,
            new.step_id, new.node, new.step_nodes, new.final, new.sequence, its_body);
END
$$;

-- False if this snapshot, or a later one, is there already.
CREATE OR REPLACE FUNCTION store.put_snapshot(its_id bigint, its_day date, new store.envelope,
                                              its_body bytea)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    WITH stored AS (
        INSERT INTO store.uploads AS old (stored_id, filed_on, started_at, ended_at,
                                          step_id, node, step_nodes, final, sequence, body)
        VALUES (its_id, its_day, new.started_at, new.ended_at,
                new.step_id, new.node, new.step_nodes, new.final, new.sequence, its_body)
        ON CONFLICT (stored_id, filed_on, step_id, node) DO UPDATE
        SET (ended_at, final, sequence, body, received_at)
            = (excluded.ended_at, excluded.final, excluded.sequence, excluded.body, now())
        WHERE (excluded.sequence, excluded.final) > (old.sequence, old.final)
        RETURNING stored_id, started_at, ended_at, final
    ),
    -- A merge takes in the whole job, so the background does one only when it is worth that:
    --   after a step, in a lull;
    --   while steps run, after as long as the job has run, and then hourly.
    -- Whoever asks for the report has it merged sooner.
    facts AS (
        SELECT stored.*,
               j.final_state IS NOT NULL
               OR EXISTS (SELECT FROM store.uploads
                          WHERE (stored_id, filed_on) = (its_id, its_day)
                            AND step_id >= store.least_script_id() AND final)
               OR (stored.final AND new.step_id >= store.least_script_id()) AS job_over,
               greatest(new.step_nodes, j.nodes) AS nodes,
               j.final_changes > j.merged_changes AS step_waits,
               j.merged_changes > 0 AS merged_before,
               stored.ended_at - j.started_at AS age
        FROM stored
        JOIN store.jobs AS j USING (stored_id)
    ),
    plan AS (
        SELECT *,
               CASE WHEN job_over OR NOT merged_before OR (final AND prompt) THEN interval '30 seconds'
                    WHEN final THEN interval '1 hour'
                    ELSE least(greatest(age, '30 seconds'), '1 hour') END AS patience
        FROM facts
        CROSS JOIN LATERAL (SELECT store.lull(new.step_id, nodes, job_over) AS lull) AS wait
        CROSS JOIN LATERAL (SELECT lull < '1 second' AS prompt) AS kind
    ),
    -- From when the patience counts.
    timed AS (
        SELECT plan.*,
               CASE WHEN j.merged_changes = j.changes OR (final AND prompt AND NOT step_waits) THEN now()
                    ELSE j.stale_since END AS since
        FROM plan
        JOIN store.jobs AS j USING (stored_id)
    )
    UPDATE store.jobs AS j
    SET started_at = least(j.started_at, stored.started_at),
        ended_at = greatest(j.ended_at, stored.ended_at),
        changes = j.changes + 1,
        final_changes = CASE WHEN stored.final THEN j.changes + 1 ELSE j.final_changes END,
        changed_at = now(),
        stale_since = stored.since,
        merge_due = CASE WHEN stored.final THEN least(now() + stored.lull, stored.since + stored.patience)
                         ELSE least(j.merge_due, now() + stored.patience) END,
        -- When a step has ended, the job may have too.
        slurm_due = CASE WHEN stored.final AND j.final_state IS NULL
                         THEN least(j.slurm_due, now() + interval '1 second')
                         ELSE j.slurm_due END,
        slurm_wait = CASE WHEN stored.final THEN interval '1 second' ELSE j.slurm_wait END
    FROM timed AS stored
    WHERE j.stored_id = stored.stored_id;
    RETURN FOUND;
END
$$;

-- Uploads for one job id take turns, so that two nodes cannot each create the job. A turn is this one
-- call, so it never lasts while the daemon waits for a core or the network. With `defers_flush` it
-- does not last while the disk writes either, and the caller must then run flush_upload.sql.
--
-- The job's key is null if retention has dropped this snapshot, or a later one.
CREATE OR REPLACE FUNCTION store.take_upload(new store.envelope, its_body bytea, defers_flush boolean,
                                             OUT its_id bigint, OUT its_day date, OUT stored boolean)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1, 0),
            pg_advisory_xact_lock(2, hashtext(new.cluster || ' ' || new.job_id));
    IF EXISTS (SELECT FROM store.dropped_uploads
               WHERE (cluster, job_id, restart_count, uid, step_id, node, started_at)
                     = (new.cluster, new.job_id, new.restart_count, new.uid, new.step_id, new.node,
                        new.started_at)
                 AND (sequence, final) >= (new.sequence, new.final)) THEN
        stored := false;
        RETURN;
    END IF;
    IF EXISTS (SELECT FROM store.jobs WHERE job_id = new.job_id) THEN -- which is cheaper to ask
        SELECT * INTO its_id, its_day FROM store.match_job(new);
    END IF;
    IF its_id IS NULL THEN
        SELECT *, true INTO its_id, its_day, stored FROM store.add_job(new, its_body);
    ELSE
        stored := store.put_snapshot(its_id, its_day, new, its_body);
    END IF;
    IF defers_flush THEN
        SET LOCAL synchronous_commit = off;
    END IF;
END
$$;
