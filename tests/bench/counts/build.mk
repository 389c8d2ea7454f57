# The cost of mode counts; see docs/counts.md.

BENCH_TARGETS += bench-counts
TEST_PRODUCTS += $(COUNTS)/cost

$(COUNTS)/cost: tests/bench/counts/cost.c $(COUNTS)/libcostblas.so
	gcc -O2 -g $(COUNTS_FLAGS) -o $@ $< -L$(COUNTS) -lcostblas -Wl,-rpath,'$$ORIGIN'

$(COUNTS)/libcostblas.so: tests/bench/counts/empty.c
	@mkdir -p $(@D)
	gcc -O2 -g -fno-ipa-icf $(COUNTS_FLAGS) -fPIC -shared -o $@ $<

.PHONY: bench-counts
bench-counts:
	@$(call install_packages,build test bench-counts)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(COUNTS)/cost
	@SITEPROF_BUILD=$(BUILD) tests/bench/counts/bench
