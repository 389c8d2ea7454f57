stretch_test_SOURCES := sampler/collector/core/stretch.c
