gpu_probe_test_SOURCES := $(patsubst %,sampler/collector/probes/gpus/%.c,allocation history)
