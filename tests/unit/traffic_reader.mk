traffic_reader_test_SOURCES := sampler/collector/probes/traffic/reader.c sampler/collector/probes/traffic/ticks.c
