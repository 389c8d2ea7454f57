# The server's benchmark; see docs/scale.md.

BENCH_TARGETS += bench-server
SCALE_PROGRAMS := $(BUILD)/tests/scale/send $(BUILD)/tests/scale/ask
TEST_PRODUCTS += $(SCALE_PROGRAMS)

$(SCALE_PROGRAMS): $(BUILD)/tests/scale/%: $(OBJ)/tests/scale/%.o \
		$(call objects,tests/scale/generator.c tests/unit/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lpq $(ANALYSIS_LIBS) -pthread

.PHONY: bench-server
bench-server:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(SCALE_PROGRAMS)
	@SITEPROF_BUILD=$(BUILD) tests/scale/bench $(PARTS)

BENCH_TARGETS += bench-questions

.PHONY: bench-questions
bench-questions:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/tests/scale/ask
	@SITEPROF_BUILD=$(BUILD) tests/scale/questions
