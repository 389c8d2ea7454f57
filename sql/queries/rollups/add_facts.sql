SELECT store.add_facts($1)
