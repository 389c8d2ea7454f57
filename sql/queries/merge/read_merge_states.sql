-- $1 the jobs' ids, with commas
SELECT stored_id, filed_on, changes, merged_changes,
       final_changes > merged_changes OR final_state IS NOT NULL AS has_ending,
       extract(epoch FROM clock_timestamp() - stale_since)::bigint AS rows_age_s,
       extract(epoch FROM clock_timestamp() - greatest(stale_since, reported_at))::bigint
           AS report_age_s
FROM store.jobs
WHERE stored_id = ANY (string_to_array($1, ',')::bigint[])
ORDER BY stored_id
