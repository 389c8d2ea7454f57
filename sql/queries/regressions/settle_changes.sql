CALL store.settle_changes($1, $2, $3)
