-- $1 cluster, $2 a user's name or null, $3 a uid or null
SELECT jobs, totals FROM store.delete_user($1, $2, $3)
