UPDATE store.function_set SET revision = $1, checksum = $2
