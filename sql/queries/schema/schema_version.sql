SELECT max(version) AS version FROM store.migrations
