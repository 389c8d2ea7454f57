SELECT FROM store.migrations LIMIT 1
