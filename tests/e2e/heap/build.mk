# Programs with known heaps.

HEAP_TESTS := $(BUILD)/tests/heap
HEAP_FLAGS := -g -D_GNU_SOURCE -Wall -Wextra
HEAP_C_FLAGS := $(HEAP_FLAGS) -O0 -pthread
HEAP_PRODUCTS := $(addprefix $(HEAP_TESTS)/,known known-jemalloc known-own known-early containers \
	fields host pooled.so)
TEST_PRODUCTS += $(HEAP_PRODUCTS)

$(HEAP_TESTS)/known-jemalloc: HEAP_LIBS := -l:libjemalloc.so.2
$(HEAP_TESTS)/known-early: HEAP_LIBS := -L$(HEAP_TESTS) -Wl,--no-as-needed,-rpath,'$$ORIGIN' -learly
$(HEAP_TESTS)/known-early: $(HEAP_TESTS)/libearly.so
$(HEAP_TESTS)/known-own: tests/e2e/heap/own_malloc.c

$(filter $(HEAP_TESTS)/known%,$(HEAP_PRODUCTS)): tests/e2e/heap/known.c
	@mkdir -p $(@D)
	gcc $(HEAP_C_FLAGS) -o $@ $(filter %.c,$^) $(HEAP_LIBS) -ldl

$(HEAP_TESTS)/libearly.so: tests/e2e/heap/early.c
	@mkdir -p $(@D)
	gcc $(HEAP_C_FLAGS) -shared -fPIC -fno-plt -Wl,-z,now -o $@ $<

$(HEAP_TESTS)/host: tests/e2e/heap/host.c
	@mkdir -p $(@D)
	gcc $(HEAP_C_FLAGS) -o $@ $< -ldl

# These are not optimised, so that every function of a container's has its frame.
$(HEAP_TESTS)/containers: tests/e2e/heap/containers.cc
	@mkdir -p $(@D)
	g++ -std=c++17 $(HEAP_FLAGS) -o $@ $<

$(HEAP_TESTS)/pooled.so: tests/e2e/heap/pooled.cc
	@mkdir -p $(@D)
	g++ $(HEAP_FLAGS) -shared -fPIC -o $@ $<

$(HEAP_TESTS)/fields: tests/e2e/heap/fields.f90
	@mkdir -p $(@D)
	gfortran -g -J $(@D) -o $@ $<

.PHONY: heap-programs test-heap
heap-programs: $(HEAP_PRODUCTS)

# Every harmlessness test, in mode heap.
test-heap:
	@SITEPROF_TEST_MODE=heap $(MAKE) --no-print-directory test ONLY=harmless/

heap_tables_test_SOURCES := sampler/heap/sampling.c sampler/heap/mappings.c
