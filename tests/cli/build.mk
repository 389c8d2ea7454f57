# What the tests of the `siteprof` command need beside it.

TEST_PRODUCTS += $(BUILD)/tests/cli/simulate

$(BUILD)/tests/cli/simulate: $(call objects,tests/cli/simulate.c tests/unit/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)
