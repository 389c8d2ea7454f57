# Programs for the tests of regressions.

REGRESSIONS := $(BUILD)/tests/regressions
TEST_PRODUCTS += $(addprefix $(REGRESSIONS)/,model hanging.so slow/libtransform.so \
	no-id-fast/libtransform.so no-id-slow/libtransform.so)

changes_test_SOURCES := $(addprefix ingest/regressions/,blame.c changes.c history.c levels.c)

$(REGRESSIONS)/%/libtransform.so: tests/e2e/regressions/transform.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(if $(filter %slow,$*),-DSECONDS=0.8) \
		$(if $(filter no-id-%,$*),-Xlinker --build-id=none) -shared -fPIC -o $@ $<

$(REGRESSIONS)/model: tests/e2e/regressions/model.c $(REGRESSIONS)/fast/libtransform.so
	$(CC) $(PROGRAM_FLAGS) -o $@ $< -L$(REGRESSIONS)/fast -ltransform

$(REGRESSIONS)/hanging.so: tests/e2e/regressions/hanging.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -U_FORTIFY_SOURCE -shared -fPIC -o $@ $< -ldl
