UPDATE store.months SET has_uploads = false WHERE month = $1
RETURNING store.drop_partitions(month, '{uploads}')
