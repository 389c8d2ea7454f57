# What `make trial-aarch64` runs on its emulated machine. `make test` builds none of it.

ARM_TESTS := $(BUILD)/tests/aarch64
ARM_FLAGS = -g -I. -D_GNU_SOURCE $(WARNINGS) -pthread
ARM_CLANG = clang --target=aarch64-linux-gnu

# The ways in which each program is built.
ARM_CC_gcc = $(CC) -O2
ARM_CC_unoptimised = $(CC) -O0
ARM_CC_static = $(CC) -O2 -static
ARM_CC_clang = $(ARM_CLANG) -O2
ARM_CC_gcc-signed = $(CC) -O2 -mbranch-protection=standard
ARM_CC_clang-signed = $(ARM_CLANG) -O2 -mbranch-protection=pac-ret+leaf+b-key
ARM_WAYS := gcc unoptimised static clang gcc-signed clang-signed

.PHONY: aarch64-trial-products
aarch64-trial-products: $(ARM_TESTS)/tracer $(BUILD)/tests/programs/endings \
	$(foreach way,$(ARM_WAYS),$(ARM_TESTS)/shapes-$(way) $(ARM_TESTS)/waits-$(way))

$(ARM_TESTS)/shapes-%: tests/e2e/aarch64/shapes.c
	@mkdir -p $(@D)
	$(ARM_CC_$*) $(ARM_FLAGS) -o $@ $<

$(ARM_TESTS)/waits-%: tests/support/programs/waits.c
	@mkdir -p $(@D)
	$(ARM_CC_$*) $(ARM_FLAGS) -o $@ $<

$(ARM_TESTS)/tracer: $(call objects,tests/e2e/aarch64/tracer.c $(filter-out %/main.c,$(COLLECTOR_SOURCES))) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COLLECTOR_LIBS) -lunwind-ptrace -lunwind-generic
