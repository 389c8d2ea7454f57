# The tests of `siteprof rank-order`.

ORDER_TESTS := $(BUILD)/tests/rank_order
TEST_PRODUCTS += $(ORDER_TESTS)/halo

rank_order_test_SOURCES := $(RANK_ORDER_SOURCES) tests/e2e/rank_order/simulated_matrix.c
rank_order_test_LIBS := -lmetis

$(ORDER_TESTS)/halo: tests/e2e/rank_order/halo.c
	@mkdir -p $(@D)
	mpicc.openmpi -O2 -g $(WARNINGS) -o $@ $<
