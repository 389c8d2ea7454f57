SELECT store.add_facts($1, $2)
