# The fuzz targets, and `make fuzz`. What is fuzzed is compiled again by clang, to tell libFuzzer its
# coverage.

FUZZ := $(BUILD)/tests/fuzz
FUZZ_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_TARGETS := $(addprefix $(FUZZ)/,walker segment symbols upload)
FUZZ_SECONDS ?= 300
FUZZ_COMPILE = clang -std=gnu11 $(INCLUDES) $(DEFINES) $(CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link
TEST_PRODUCTS += $(if $(SITEPROF_TEST_SLOW),$(FUZZ_TARGETS),$(FUZZ)/walker $(FUZZ)/upload)

# $(call fuzz_objects,SOURCES)
fuzz_objects = $(patsubst %.c,$(OBJ)/fuzz/%.o,$(1))

$(OBJ)/fuzz/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(FUZZ_COMPILE) -MD -MP -c -o $@ $<

$(OBJ)/fuzz/%.pb-c.o: $(OBJ)/generated/%.pb-c.c
	@mkdir -p $(@D)
	$(FUZZ_COMPILE) -c -o $@ $<

FUZZ_UPLOAD_SOURCES := \
	$(call sources_in,analysis/core analysis/sections analysis/findings analysis/report common/format) \
	common/site/rules.c $(patsubst %,common/base/%.c,arena buffer error text)

FUZZ_SYMBOLS_SOURCES := sampler/unwind/eh_frame.c sampler/collector/core/map.c \
	$(patsubst %,sampler/collector/symbols/%.c,build_id debug_file demangle extents fortran_names \
	go_functions lazy_file linkage long_names names namesakes sections symbol_table symbols)

$(FUZZ)/walker: $(call fuzz_objects,$(filter-out %/object.c,$(UNWIND_SOURCES)))
$(FUZZ)/segment: $(call fuzz_objects,$(filter-out %/main.c,$(COLLECTOR_SOURCES))) $(ANALYSIS)
$(FUZZ)/symbols: $(call fuzz_objects,$(FUZZ_SYMBOLS_SOURCES)) $(ANALYSIS)
$(FUZZ)/upload: $(call fuzz_objects,$(FUZZ_UPLOAD_SOURCES)) $(OBJ)/fuzz/profile.pb-c.o $(ANALYSIS)
$(FUZZ_TARGETS): $(FUZZ)/%: $(OBJ)/fuzz/tests/fuzz/%.o
	@mkdir -p $(@D)
	clang $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(COLLECTOR_LIBS) $(ANALYSIS_LIBS)

# The assembler includes this file, unseen by the compiler's own list of dependencies.
$(OBJ)/fuzz/common/site/rules.o: common/site/default.rules

# What the targets learn, and any input that breaks one, stays in build/fuzz.
.PHONY: fuzz
fuzz: $(FUZZ)/walker $(FUZZ)/segment $(FUZZ)/symbols
	for target in $(abspath $^); do \
		folder=$(BUILD)/fuzz/$${target##*/}; mkdir -p $$folder/corpus; \
		(cd $$folder && $$target -max_len=512 -len_control=0 -max_total_time=$(FUZZ_SECONDS) corpus) || exit; \
	done
