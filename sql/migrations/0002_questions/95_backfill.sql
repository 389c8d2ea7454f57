
-- The daemons count the stored jobs in the background, from their reports. Earlier reports list no
-- libraries, so jobs that still have their uploads are merged anew, slowly enough to let new ones in.
UPDATE store.jobs AS j
SET changes = changes + 1,
    merge_due = coalesce(merge_due, now() + kept.place * interval '20 ms')
FROM (SELECT stored_id, row_number() OVER (ORDER BY stored_id DESC) AS place
      FROM store.uploads
      GROUP BY stored_id) AS kept
WHERE j.stored_id = kept.stored_id;

UPDATE store.jobs SET rollup_due = true WHERE merged_changes = changes;
