// A simulated CUPTI, built on NVIDIA's headers. It writes their records for the simulated driver's
// work. The real library, at REAL_CUPTI, iterates them, names the driver's calls and tells the
// version.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

extern "C" {
#include "tests/e2e/kernels/driver.h"
}

namespace
{

std::recursive_mutex lock;
CUpti_CallbackFunc handler;
bool subscribed;
bool calls_wanted[CUPTI_DRIVER_TRACE_CBID_SIZE];
bool kinds_wanted[CUPTI_ACTIVITY_KIND_COUNT];
CUpti_BuffersCallbackRequestFunc request;
CUpti_BuffersCallbackCompleteFunc complete;
uint8_t *buffer;
size_t buffer_size;
size_t buffer_used;
size_t dropped;
uint32_t last_correlation;
uint64_t clock_ns = 1;

template <typename Function> Function *real(Function *, const char *name)
{
    static void *library = dlopen(REAL_CUPTI, RTLD_LAZY | RTLD_DEEPBIND);

    return reinterpret_cast<Function *>(dlsym(library, name));
}

#define REAL(name) real(name, #name)

void deliver()
{
    if (buffer)
        complete(nullptr, 0, buffer, buffer_size, buffer_used);
    buffer = nullptr;
}

template <typename Record> void put(Record record, const work *work, uint32_t correlation)
{
    std::lock_guard<std::recursive_mutex> guard(lock);
    size_t most_records;

    if (!kinds_wanted[record.kind])
        return;
    if (buffer_used + sizeof record > buffer_size)
        deliver();
    if (!buffer) {
        request(&buffer, &buffer_size, &most_records);
        buffer_used = 0;
    }
    if (!buffer || (work->symbol && strcmp(work->symbol, "overflow") == 0)) {
        dropped++;
        return;
    }
    record.correlationId = correlation;
    record.start = work->ns ? clock_ns : 0;
    record.end = work->ns ? clock_ns += work->ns : 0;
    memcpy(buffer + buffer_used, &record, sizeof record);
    buffer_used += sizeof record;
}

void record_work(const work *work, uint32_t correlation)
{
    KERNEL_RECORD kernel = {};
    CUpti_ActivityMemcpy6 copy = {};
    CUpti_ActivityMemcpyPtoP4 peer = {};
    CUpti_ActivityMemset4 fill = {};

    kernel.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    kernel.name = work->symbol;
    copy.kind = CUPTI_ACTIVITY_KIND_MEMCPY;
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    peer.kind = CUPTI_ACTIVITY_KIND_MEMCPY2;
    peer.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    fill.kind = CUPTI_ACTIVITY_KIND_MEMSET;
    copy.bytes = peer.bytes = fill.bytes = work->bytes;
    for (int i = 0; i < (work->type == WORK_GRAPH ? 3 : work->type == WORK_KERNEL); i++)
        put(kernel, work, correlation);
    if (work->type == WORK_TO_DEVICE)
        put(copy, work, correlation);
    if (work->type == WORK_TO_PEER)
        put(peer, work, correlation);
    if (work->type == WORK_MEMSET)
        put(fill, work, correlation);
}

void observe(const work *work)
{
    static const CUpti_CallbackId ids[] = {
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,       CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
        CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeerAsync,
        CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async,      CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    };
    CUresult result = work->type == WORK_REFUSED ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    CUpti_CallbackId id = ids[work->type];
    CUpti_CallbackData call = {};

    call.symbolName = work->symbol;
    call.functionReturnValue = &result;
    call.correlationId = __atomic_add_fetch(&last_correlation, 1, __ATOMIC_RELAXED);
    call.callbackSite = CUPTI_API_ENTER;
    if (calls_wanted[id])
        handler(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    record_work(work, call.correlationId);
    call.callbackSite = CUPTI_API_EXIT;
    if (calls_wanted[id])
        handler(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

} // namespace

CUptiResult cuptiGetVersion(uint32_t *version)
{
    if (!getenv("SIMULATED_CUPTI_VERSION"))
        return REAL(cuptiGetVersion)(version);
    *version = atoi(getenv("SIMULATED_CUPTI_VERSION"));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    return REAL(cuptiGetCallbackName)(domain, id, name);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t size, CUpti_Activity **record)
{
    static auto *next = REAL(cuptiActivityGetNextRecord);

    return next(records, size, record);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc callback, void *)
{
    if (subscribed || getenv("SIMULATED_DEBUGGER"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscribed = true;
    handler = callback;
    cuObserver = observe;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle)
{
    subscribed = false;
    memset(calls_wanted, 0, sizeof calls_wanted);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    calls_wanted[id] = enable && domain == CUPTI_CB_DOMAIN_DRIVER_API;
    return CUPTI_SUCCESS;
}

// A buffer of the last client's would now go to the new one, which may not be able to free it.
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                           CUpti_BuffersCallbackCompleteFunc take)
{
    if (buffer)
        abort();
    request = give;
    complete = take;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kinds_wanted[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    kinds_wanted[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    std::lock_guard<std::recursive_mutex> guard(lock);

    if (flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        deliver();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(uint32_t)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *count)
{
    *count = dropped;
    dropped = 0;
    return CUPTI_SUCCESS;
}
