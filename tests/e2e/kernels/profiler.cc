// Another client of CUPTI, in a library that is opened in mid-run, as PyTorch's profiler is.
#include <cupti.h>

#include <cstdio>

namespace
{

alignas(8) uint8_t room[1 << 16];

void give(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = room;
    *size = sizeof room;
    *most_records = 0;
}

void take(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used)
{
    CUpti_Activity *record = nullptr;
    int count = 0;

    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        count++;
    printf("the other profiler has %d records\n", count);
}

} // namespace

extern "C" void start_profiler()
{
    CUpti_SubscriberHandle subscriber;

    printf("the other profiler got %d\n", cuptiSubscribe(&subscriber, nullptr, nullptr));
    cuptiActivityRegisterCallbacks(give, take);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

extern "C" void stop_profiler()
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}
