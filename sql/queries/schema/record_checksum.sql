UPDATE store.migrations SET checksum = $2 WHERE version = $1 AND checksum IS NULL
