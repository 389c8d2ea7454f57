generated_code_test_SOURCES := \
	$(patsubst %,sampler/collector/jit/%.c,code_file code_map code_names jitdump perf_map) \
	$(patsubst %,sampler/collector/symbols/%.c,names demangle fortran_names long_names)
generated_code_test_LIBS := -liberty -pthread
