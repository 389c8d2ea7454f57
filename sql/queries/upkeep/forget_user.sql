-- What the questions keep of a user. The parameters are those of delete_user.sql, which follows.
WITH uids AS (
    SELECT uid FROM store.owners WHERE cluster = $1 AND user_name = $2
    UNION
    SELECT uid FROM store.jobs WHERE cluster = $1 AND user_name = $2
),
uploads AS (
    DELETE FROM store.dropped_uploads
    WHERE cluster = $1 AND (user_name = $2 OR uid = $3 OR (user_name = '' AND uid IN (TABLE uids)))
)
SELECT store.forget_owners(array_agg(owner_id))
FROM store.owners
WHERE cluster = $1 AND (user_name = $2 OR uid = $3 OR (user_name = '' AND uid IN (TABLE uids)))
