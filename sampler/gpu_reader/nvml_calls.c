#include "sampler/gpu_reader/nvml_calls.h"

#include <dlfcn.h>

#define LOOK_UP(name, symbol, parameters) calls->name = dlsym(library, #symbol);

bool nvml_calls_load(struct nvml_calls *calls)
{
    void *library = dlopen(NVIDIA_LIBRARY, RTLD_LAZY | RTLD_LOCAL);

    if (!library)
        return false;
    NVIDIA_CALLS(LOOK_UP)
    calls->error_text = dlsym(library, "nvmlErrorString");
    return calls->init && calls->error_text;
}
