# Programs with known events in time, for mode trace.

TRACE := $(BUILD)/tests/trace
TRACE_PRODUCTS := $(addprefix $(TRACE)/,messages-openmpi messages-mpich phases phases-static retime)
TEST_PRODUCTS += $(TRACE_PRODUCTS)

$(TRACE)/messages-%: tests/e2e/trace/messages.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -o $@ $< -pthread

$(TRACE)/phases $(TRACE)/phases-static: tests/e2e/trace/phases.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	$(CC) $(FULL_FLAGS) $(if $(filter %-static,$@),-static) -o $@ $< -pthread

$(TRACE)/retime: $(call objects,tests/e2e/trace/retime.c) $(FORMAT)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(FORMAT_LIBS)

.PHONY: trace-programs test-trace
trace-programs: $(TRACE_PRODUCTS)

# Every harmlessness test, in mode trace with MPI's wrappers.
test-trace:
	@SITEPROF_TEST_MODE=full,trace $(MAKE) --no-print-directory test ONLY=harmless/

trace_test_SOURCES := $(patsubst %,cli/trace/%.c,blocks chrome clocks follow lookup match offsets trace view)
