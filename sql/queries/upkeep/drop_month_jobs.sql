WITH jobs AS (
    DELETE FROM store.jobs WHERE filed_on >= $1::date AND filed_on < $1::date + interval '1 month'
),
late_uploads AS (
    DELETE FROM store.uploads_default
    WHERE filed_on >= $1::date AND filed_on < $1::date + interval '1 month'
)
DELETE FROM store.months WHERE month = $1
RETURNING store.drop_partitions(month, store.partitioned_tables())
