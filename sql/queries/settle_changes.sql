CALL store.settle_changes($1, $2)
