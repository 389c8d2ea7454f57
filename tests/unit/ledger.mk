ledger_test_SOURCES := sampler/collector/ledger_reader.c sampler/collector/ticks.c
