#include "sampler/heap/sampling.h"

#include "common/base/clock.h"

#define INTERVAL_MIN (64 * KIB)

/* A large heap needs no more samples than a small one to be as well known. */
#define INTERVALS_IN_HEAP 1024

/* Up to the first bound a longer interval loses little, so a thread may take few samples a second.
 * Beyond that it is lengthened only against a real cost. */
#define INTERVAL_USUAL_MAX MIB
#define USUAL_RATE_HZ 2000
#define INTERVAL_PACED_MAX (16 * MIB)
#define HIGHEST_RATE_HZ 4000

#define WINDOW_SAMPLES 512
#define WINDOW_NS NS_PER_S

/* SplitMix64. */
static uint64_t draw_below(struct heap_sampling *sampling, uint64_t bound)
{
    uint64_t value = sampling->random += 0x9e3779b97f4a7c15ULL;

    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
    return (value ^ value >> 31) % bound;
}

static void draw_next(struct heap_sampling *sampling, struct draws *draws, uint64_t interval)
{
    uint64_t offset = draw_below(sampling, interval);

    draws->to_next += draws->rest + offset;
    draws->rest = interval - offset;
    draws->earlier_stretch = draws->stretch;
    draws->stretch = interval;
}

/* The seed needs no system call: the thread's variables are at a random address. */
static void begin(struct heap_sampling *sampling, uint64_t interval)
{
    static _Atomic uint64_t threads;

    sampling->random += (uintptr_t)sampling + (threads++ << 48);
    draw_next(sampling, &sampling->counted, interval);
    draw_next(sampling, &sampling->gauged, interval);
}

/* Returns the length of the stretches whose drawn bytes are among the next `size`. */
static uint64_t cross(struct heap_sampling *sampling, struct draws *draws, uint64_t size,
                      uint64_t interval)
{
    uint64_t weight = 0;

    while (draws->to_next < size) {
        weight += draws->stretch;
        draw_next(sampling, draws, interval);
    }
    draws->to_next -= size;
    return weight;
}

/* From that size on, a block could not have slipped through, wherever the bytes were drawn. */
static uint64_t certain_size(const struct draws *draws)
{
    return 2 * greater(draws->stretch, draws->earlier_stretch);
}

struct share sampling_weigh(struct heap_sampling *sampling, uint64_t size, uint64_t live_bytes)
{
    uint64_t interval =
        greater(greater(INTERVAL_MIN, sampling->paced_bytes), live_bytes / INTERVALS_IN_HEAP);
    uint64_t passed = sampling->armed - sampling->countdown;
    struct share share = {.counted = {size, 0}, .gauged_bytes = size};

    if (sampling->counted.stretch == 0)
        begin(sampling, interval);
    sampling->counted.to_next -= passed;
    sampling->gauged.to_next -= passed;
    if (size < greater(certain_size(&sampling->counted), 2 * interval)) {
        uint64_t stretch = sampling->counted.stretch;

        share.counted.bytes = cross(sampling, &sampling->counted, size, interval);
        share.counted.variance_kib2 = (share.counted.bytes / KIB) * (stretch / KIB);
        share.gauged_bytes = cross(sampling, &sampling->gauged, size, interval);
    }
    sampling->armed = lesser(sampling->counted.to_next, sampling->gauged.to_next);
    sampling->countdown = sampling->armed;
    return share;
}

void sampling_keep_pace(struct heap_sampling *sampling, uint64_t now_ns)
{
    uint64_t elapsed_ns = now_ns - sampling->window_start_ns;
    uint64_t interval = greater(sampling->counted.stretch, sampling->paced_bytes);
    uint64_t bytes_a_second;

    if (++sampling->window_samples < WINDOW_SAMPLES && elapsed_ns < WINDOW_NS)
        return;
    bytes_a_second = interval * (sampling->window_samples * NS_PER_S / greater(elapsed_ns, 1));
    sampling->paced_bytes = greater(lesser(bytes_a_second / USUAL_RATE_HZ, INTERVAL_USUAL_MAX),
                                    lesser(bytes_a_second / HIGHEST_RATE_HZ, INTERVAL_PACED_MAX));
    sampling->window_start_ns = now_ns;
    sampling->window_samples = 0;
}
