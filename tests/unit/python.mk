python_names_test_SOURCES := sampler/collector/sources/python_scopes.c
