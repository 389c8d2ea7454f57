# A simulated just-in-time compiler.

TEST_PRODUCTS += $(BUILD)/tests/jit/compiler

$(BUILD)/tests/jit/compiler: tests/e2e/jit/compiler.c
	@mkdir -p $(@D)
	gcc -O2 -g -D_GNU_SOURCE -Wall -Wextra -fno-ipa-icf -o $@ $<
