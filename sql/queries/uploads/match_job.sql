-- The stored job that an upload belongs to, if any. Slurm reuses job ids, even for one user, and an
-- upload tells only when its own step ran. So it joins the nearest job that it does not contradict.
WITH upload AS (
    SELECT $1::text AS cluster, $2::bigint AS job_id, $3::bigint AS restart_count,
           $4::bigint AS array_job_id, $5::bigint AS array_task_id, $6::bigint AS uid,
           timestamptz 'epoch' + $7::bigint * interval '1 microsecond' AS started_at,
           timestamptz 'epoch' + $8::bigint * interval '1 microsecond' AS ended_at,
           $9::bigint AS step_id, $10::text AS node, $11::integer AS step_nodes,
           $12::boolean AS final
),
rule AS (
    SELECT 4294967291 AS batch,
           interval '5 minutes' AS skew, -- between clocks that are right: MUNGE allows no more
           interval '26 hours' AS wrong_clock, -- as far as time zones lie apart
           interval '7 days' AS longest_pause
)
SELECT j.stored_id, j.filed_on
FROM upload AS new
CROSS JOIN rule
JOIN store.jobs AS j USING (cluster, job_id, restart_count, uid)
CROSS JOIN LATERAL (
    SELECT greatest(new.started_at - j.ended_at, j.started_at - new.ended_at, '0') AS pause,
           EXISTS (SELECT FROM store.uploads AS old
                   WHERE (old.stored_id, old.filed_on) = (j.stored_id, j.filed_on)
                     AND (old.step_id, old.node, old.started_at)
                         = (new.step_id, new.node, new.started_at)) AS known
) AS fit
WHERE (j.array_job_id, j.array_task_id) IS NOT DISTINCT FROM (new.array_job_id, new.array_task_id)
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
LIMIT 1
