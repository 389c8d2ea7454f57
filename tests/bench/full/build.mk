# The cost of mode full; see docs/full.md.

BENCH_TARGETS += bench-full
FULL_BENCH_PRODUCTS := $(FULL)/cost-openmpi $(FULL)/cost-mpich
TEST_PRODUCTS += $(FULL_BENCH_PRODUCTS)

$(FULL)/cost-%: tests/bench/full/cost.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -o $@ $< -ldl -lm

.PHONY: bench-full
bench-full:
	@$(call install_packages,build mpi test)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(FULL_BENCH_PRODUCTS)
	@SITEPROF_BUILD=$(BUILD) tests/bench/full/bench
