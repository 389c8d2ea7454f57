# The benchmark of `siteprof rank-order`; see docs/rank-order.md.

BENCH_TARGETS += bench-rank-order
TEST_PRODUCTS += $(ORDER_TESTS)/send_job

$(ORDER_TESTS)/send_job: $(call objects,tests/bench/rank_order/send_job.c \
		tests/e2e/rank_order/simulated_matrix.c tests/bench/scale/generator.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

.PHONY: bench-rank-order
bench-rank-order:
	@$(call install_packages,build sandbox test)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(ORDER_TESTS)/send_job
	@SITEPROF_BUILD=$(BUILD) tests/bench/rank_order/bench $(PARTS)
