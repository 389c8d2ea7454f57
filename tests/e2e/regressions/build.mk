# Programs for the tests of regressions, and their benchmark; see docs/regressions.md.

REGRESSIONS := $(BUILD)/tests/regressions
BENCH_TARGETS += bench-regressions
TEST_PRODUCTS += $(addprefix $(REGRESSIONS)/,rates model hanging.so slow/libtransform.so)

changes_test_SOURCES := $(addprefix ingest/regressions/,blame.c changes.c levels.c standing.c)

$(REGRESSIONS)/rates: $(call objects,tests/bench/regressions/rates.c tests/support/histories.c \
		$(changes_test_SOURCES)) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

$(REGRESSIONS)/%/libtransform.so: tests/e2e/regressions/transform.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(if $(filter slow,$*),-DSECONDS=0.8) -shared -fPIC -o $@ $<

$(REGRESSIONS)/model: tests/e2e/regressions/model.c $(REGRESSIONS)/fast/libtransform.so
	$(CC) $(PROGRAM_FLAGS) -o $@ $< -L$(REGRESSIONS)/fast -ltransform

$(REGRESSIONS)/hanging.so: tests/e2e/regressions/hanging.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -U_FORTIFY_SOURCE -shared -fPIC -o $@ $< -ldl

.PHONY: bench-regressions
bench-regressions:
	@$(call install_packages,build sandbox)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(REGRESSIONS)/rates $(BUILD)/tests/scale/ask
	@$(REGRESSIONS)/rates $(SERIES)
	@SITEPROF_BUILD=$(BUILD) tests/bench/regressions/bench $(RUNS)
