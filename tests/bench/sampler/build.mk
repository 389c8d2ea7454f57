# `make bench`. Each area adds its target to BENCH_TARGETS; they run one after another.

BENCH := $(BUILD)/tests/bench
BENCH_TARGETS += bench-sampler
BENCH_PRODUCTS := $(addprefix $(BENCH)/,handler_timer.so interruptions starts widen)
TEST_PRODUCTS += $(BENCH_PRODUCTS)

.PHONY: bench bench-sampler

bench:
	@for target in $(BENCH_TARGETS); do $(MAKE) --no-print-directory $$target || exit; done

bench-sampler:
	@$(call install_packages,build sandbox mpi test)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BENCH_PRODUCTS)
	@SITEPROF_BUILD=$(BUILD) tests/bench/sampler/run $(ONLY)

$(BENCH)/handler_timer.so: $(OBJ)/tests/bench/sampler/handler_timer.o
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -ldl

$(BENCH)/%: $(OBJ)/tests/bench/sampler/%.o $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)
