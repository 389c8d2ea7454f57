# Programs that the sampler cannot enter, or not in time.

OUTSIDE_TESTS := $(BUILD)/tests/outside
OUTSIDE_FLAGS := -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra
OUTSIDE_PROGRAMS := $(addprefix $(OUTSIDE_TESTS)/,unreached unreached-static libslow_start.so slow-start)
TEST_PRODUCTS += $(OUTSIDE_PROGRAMS)

$(OUTSIDE_PROGRAMS): tests/support/programs/spin.h | $(OUTSIDE_TESTS)

$(OUTSIDE_TESTS):
	mkdir -p $@

$(OUTSIDE_TESTS)/unreached: tests/e2e/outside/unreached.c
	$(CC) $(OUTSIDE_FLAGS) -DLOADS -o $@ $< -pthread -ldl

$(OUTSIDE_TESTS)/unreached-static: tests/e2e/outside/unreached.c
	$(CC) $(OUTSIDE_FLAGS) -static -o $@ $< -pthread

$(OUTSIDE_TESTS)/libslow_start.so: tests/e2e/outside/slow_start.c
	$(CC) $(OUTSIDE_FLAGS) -shared -fPIC -o $@ $< -pthread

$(OUTSIDE_TESTS)/slow-start: tests/e2e/outside/unreached.c $(OUTSIDE_TESTS)/libslow_start.so
	$(CC) $(OUTSIDE_FLAGS) -o $@ $< -pthread -Wl,--no-as-needed,-rpath,'$$ORIGIN' -L$(@D) -lslow_start
