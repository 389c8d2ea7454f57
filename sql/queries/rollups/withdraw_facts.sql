SELECT store.withdraw_facts($1)
