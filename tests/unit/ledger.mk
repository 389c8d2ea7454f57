ledger_test_SOURCES := sampler/collector/probes/traffic/ledger_reader.c sampler/collector/probes/traffic/ticks.c
