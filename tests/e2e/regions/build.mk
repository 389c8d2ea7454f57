# A program that uses siteprof.h, and links nothing of siteprof's.

REGION_TESTS := $(BUILD)/tests/regions
REGION_FLAGS := -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra -fno-ipa-icf
TEST_PRODUCTS += $(REGION_TESTS)/annotated

$(REGION_TESTS)/annotated: tests/e2e/regions/annotated.c tests/e2e/report/work.h sampler/include/siteprof.h
	@mkdir -p $(@D)
	gcc $(REGION_FLAGS) -pthread -o $@ $<
