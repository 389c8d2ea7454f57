-- A change is listed only on evidence, and a job counts once for a build.

-- As in analysis/compare/evidence.h.
ALTER TABLE store.changes ADD COLUMN same_work boolean NOT NULL DEFAULT true,
                          ADD COLUMN other_software boolean NOT NULL DEFAULT true;

-- Only the daemon can tell from a fingerprint whether it had an input. Until it has gone through
-- their series again, the changes that nothing else speaks for are not listed. They keep their ids.
WITH doubted AS (
    UPDATE store.changes
    SET same_work = false, other_software = false, listed = false
    WHERE workload NOT LIKE 'tag:%' AND acknowledged_at IS NULL
      AND NOT EXISTS (SELECT
                      FROM jsonb_to_recordset(changed) AS suspect (kind text, before text, after text)
                      WHERE kind <> 'nodes'
                        AND (kind <> 'library' OR before IS NOT NULL AND after IS NOT NULL))
    RETURNING id
)
DELETE FROM store.change_hits WHERE id IN (SELECT id FROM doubted);

INSERT INTO store.series_due (series, since_us)
SELECT DISTINCT series, 0 FROM store.changes WHERE workload NOT LIKE 'tag:%';

-- The stored jobs that have one build under several paths are counted anew.
WITH spellings AS (
    SELECT item_id, build
    FROM (SELECT item_id, names[3] AS build, count(*) OVER (PARTITION BY names[3]) AS paths
          FROM store.items
          WHERE topic = 'library' AND names[3] IS NOT NULL) AS library
    WHERE paths > 1
)
UPDATE store.jobs
SET rollup_due = true
WHERE stored_id IN (SELECT stored_id
                    FROM store.facts
                    CROSS JOIN unnest(items[starts[6] : starts[7] - 1]) AS item_id
                    JOIN spellings USING (item_id)
                    GROUP BY stored_id, build
                    HAVING count(DISTINCT item_id) > 1);
