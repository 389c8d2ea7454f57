# The server's benchmark; see docs/scale.md.

BENCH_TARGETS += bench-server
SCALE_PROGRAMS := $(BUILD)/tests/scale/send $(BUILD)/tests/scale/ask
TEST_PRODUCTS += $(SCALE_PROGRAMS)

$(SCALE_PROGRAMS): $(BUILD)/tests/scale/%: $(OBJ)/tests/bench/scale/%.o \
		$(call objects,tests/bench/scale/generator.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lpq $(ANALYSIS_LIBS) -pthread

.PHONY: bench-server
bench-server:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(SCALE_PROGRAMS)
	@SITEPROF_BUILD=$(BUILD) tests/bench/scale/bench $(PARTS)

BENCH_TARGETS += bench-questions

.PHONY: bench-questions
bench-questions:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/tests/scale/ask
	@SITEPROF_BUILD=$(BUILD) tests/bench/scale/questions
