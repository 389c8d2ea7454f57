# The benchmark of regressions; see docs/regressions.md.

BENCH_TARGETS += bench-regressions
TEST_PRODUCTS += $(REGRESSIONS)/rates

$(REGRESSIONS)/rates: $(call objects,tests/bench/regressions/rates.c tests/support/histories.c \
		$(changes_test_SOURCES)) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

.PHONY: bench-regressions
bench-regressions:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(REGRESSIONS)/rates $(BUILD)/tests/scale/ask
	@$(REGRESSIONS)/rates $(SERIES)
	@SITEPROF_BUILD=$(BUILD) tests/bench/regressions/bench $(RUNS)
