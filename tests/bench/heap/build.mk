# The cost of mode heap; see docs/heap.md.

BENCH_TARGETS += bench-heap
HEAP_COST := $(BUILD)/tests/heap/cost
TEST_PRODUCTS += $(HEAP_COST)

$(HEAP_COST): tests/bench/heap/cost.c
	@mkdir -p $(@D)
	gcc -O2 -g -D_GNU_SOURCE -Wall -Wextra -o $@ $< -ldl

.PHONY: bench-heap
bench-heap:
	@$(call install_packages,build test bench)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(HEAP_COST)
	@SITEPROF_BUILD=$(BUILD) tests/bench/heap/bench
