# A program on a simulated CUDA runtime. The tests build the simulated NVML, which needs a header.

GPU_TESTS := $(BUILD)/tests/gpus
GPU_FLAGS := -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra -fno-optimize-sibling-calls
TEST_PRODUCTS += $(GPU_TESTS)/offload

$(GPU_TESTS)/libcudart.so.12: $(addprefix tests/e2e/gpus/simulated_,cudart.c cudart.h device.h)
	@mkdir -p $(@D)
	gcc $(GPU_FLAGS) -shared -fPIC -Wl,-soname,$(@F) -o $@ $<

$(GPU_TESTS)/offload: tests/e2e/gpus/offload.c $(GPU_TESTS)/libcudart.so.12
	gcc $(GPU_FLAGS) -Wl,-rpath,'$$ORIGIN' -o $@ $^
