# Programs with known numbers of calls, for mode counts.

COUNTS := $(BUILD)/tests/counts
COUNTS_FLAGS := -I. -D_GNU_SOURCE -Wall -Wextra -pthread
COUNTS_PRODUCTS := $(addprefix $(COUNTS)/,calls calls-plain calls-clang entries faults throws matrices \
	liblibrary.so libplugin.so decode)
TEST_PRODUCTS += $(COUNTS_PRODUCTS)

$(COUNTS)/calls: COUNTS_CC = gcc -O2 -g -fipa-cp-clone
$(COUNTS)/calls-plain: COUNTS_CC = gcc -O0 -no-pie
$(COUNTS)/calls-clang: COUNTS_CC = clang -O2 -g -fcf-protection -fno-plt

$(COUNTS)/calls $(COUNTS)/calls-plain $(COUNTS)/calls-clang: tests/e2e/counts/calls.c $(COUNTS)/liblibrary.so
	$(COUNTS_CC) $(COUNTS_FLAGS) -o $@ $< -L$(COUNTS) -llibrary -Wl,-rpath,'$$ORIGIN' -ldl -lm

$(COUNTS)/liblibrary.so $(COUNTS)/libplugin.so: tests/e2e/counts/library.c
	@mkdir -p $(@D)
	gcc -O2 -g $(COUNTS_FLAGS) -fPIC -shared -Wl,-Bsymbolic -o $@ $<

$(COUNTS)/entries: tests/e2e/counts/entries.c
	@mkdir -p $(@D)
	gcc -O1 -fno-toplevel-reorder $(COUNTS_FLAGS) -o $@ $<

$(COUNTS)/throws: tests/e2e/counts/throws.cc
	@mkdir -p $(@D)
	g++ -O2 -g $(COUNTS_FLAGS) -o $@ $<

$(COUNTS)/faults: tests/e2e/counts/faults.cc
	@mkdir -p $(@D)
	g++ -O2 -g -fnon-call-exceptions -fcf-protection=none $(COUNTS_FLAGS) -o $@ $<

$(COUNTS)/matrices: tests/e2e/counts/matrices.f90
	@mkdir -p $(@D)
	mpif90.openmpi -O1 -g -fno-inline -J $(@D) -o $@ $< -l:libblas.so.3

$(COUNTS)/decode: $(call objects,tests/e2e/counts/decode.c sampler/counts/operation.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

spelling_test_SOURCES := sampler/counts/spelling.c sampler/counts/groups.c

.PHONY: counts-programs test-counts
counts-programs: $(COUNTS_PRODUCTS)

# Every harmlessness test, in mode counts.
test-counts:
	@SITEPROF_TEST_MODE=counts $(MAKE) --no-print-directory test ONLY=harmless/
