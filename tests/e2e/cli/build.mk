# What the tests of the `siteprof` command need beside it.

TEST_PRODUCTS += $(BUILD)/tests/cli/simulate

$(BUILD)/tests/cli/simulate: $(call objects,tests/e2e/cli/simulate.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

TEST_PRODUCTS += $(BUILD)/tests/cli/hung_resolver.so

$(BUILD)/tests/cli/hung_resolver.so: tests/e2e/cli/hung_resolver.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -shared -fPIC -o $@ $<
