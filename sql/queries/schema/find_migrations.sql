SELECT count(to_regclass('store.migrations')) AS tables
