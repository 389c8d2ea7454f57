# The cost of mode trace; see docs/trace.md.

BENCH_TARGETS += bench-trace

.PHONY: bench-trace
bench-trace:
	@$(call install_packages,build mpi test)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(FULL)/cost-openmpi $(FULL)/cost-mpich
	@SITEPROF_BUILD=$(BUILD) tests/bench/trace/bench
