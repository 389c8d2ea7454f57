outline_test_SOURCES := $(filter-out $(UNUSED_DECODER),$(patsubst %,sampler/collector/probes/loops/%.c,\
	decoder_none decoder_zydis flow_graph nesting outline))
outline_test_LIBS := $(if $(WITH_ZYDIS),-lZydis)
