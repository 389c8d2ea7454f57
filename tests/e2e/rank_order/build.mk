# The tests and the benchmark of `siteprof rank-order`.

ORDER_TESTS := $(BUILD)/tests/rank_order
TEST_PRODUCTS += $(ORDER_TESTS)/halo $(ORDER_TESTS)/send_job
BENCH_TARGETS += bench-rank-order

rank_order_test_SOURCES := $(RANK_ORDER_SOURCES) tests/e2e/rank_order/simulated_matrix.c
rank_order_test_LIBS := -lmetis

$(ORDER_TESTS)/halo: tests/e2e/rank_order/halo.c
	@mkdir -p $(@D)
	mpicc.openmpi -O2 -g $(WARNINGS) -o $@ $<

$(ORDER_TESTS)/send_job: $(call objects,tests/bench/rank_order/send_job.c \
		tests/e2e/rank_order/simulated_matrix.c tests/bench/scale/generator.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

.PHONY: bench-rank-order
bench-rank-order:
	@$(call install_packages,build sandbox test)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(ORDER_TESTS)/send_job
	@SITEPROF_BUILD=$(BUILD) tests/bench/rank_order/bench $(PARTS)
