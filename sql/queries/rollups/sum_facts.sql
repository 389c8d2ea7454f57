SELECT store.sum_facts($1, 1)
