/* A number of bytes over time, in a fixed room: its integral at evenly spaced points, which move
 * twice as far apart whenever they run out. Their spacing follows from the time alone, so all of a
 * process's histories agree in it. Whatever a history holds, these functions stay within it. */
#ifndef SITEPROF_SAMPLER_HEAP_HISTORY_H
#define SITEPROF_SAMPLER_HEAP_HISTORY_H

#include "common/base/bounds.h"
#include "common/base/limits.h"

#define HEAP_HISTORY_POINTS LIMIT_HEAP_SLICES
#define HEAP_HISTORY_DOUBLINGS_MAX 40

/* Start from {0}. Integrals are in KiB times milliseconds, and only their differences count. */
struct heap_history {
    uint32_t doublings;
    uint32_t filled;
    uint64_t until_ms;
    uint64_t integral;
    uint64_t points[HEAP_HISTORY_POINTS]; /* at the end of each slice */
};

static inline uint64_t heap_history_slice_ms(const struct heap_history *history)
{
    return 1ULL << lesser(history->doublings, HEAP_HISTORY_DOUBLINGS_MAX);
}

static inline void heap_history_thin_out(struct heap_history *history)
{
    for (uint32_t i = 0; i < HEAP_HISTORY_POINTS / 2; i++)
        history->points[i] = history->points[2 * i + 1];
    history->filled = HEAP_HISTORY_POINTS / 2;
    history->doublings++;
}

/* `bytes` is what has been there since the last call. */
static inline void heap_history_advance(struct heap_history *history, uint64_t now_ms,
                                        uint64_t bytes)
{
    uint64_t kib = bytes / KIB;

    now_ms = greater(now_ms, history->until_ms);
    while (history->doublings < HEAP_HISTORY_DOUBLINGS_MAX) {
        uint32_t next = history->filled;
        uint64_t point_ms = (next + 1ULL) * heap_history_slice_ms(history);

        if (next >= HEAP_HISTORY_POINTS) {
            heap_history_thin_out(history);
            continue;
        }
        if (point_ms > now_ms)
            break;
        history->points[next] = history->integral + kib * (point_ms - history->until_ms);
        history->filled = next + 1;
    }
    history->integral += kib * (now_ms - history->until_ms);
    history->until_ms = now_ms;
}

/* The mean over the slices from `first` to before `end`, which must be filled, in KiB. */
static inline uint64_t heap_history_mean_kib(const struct heap_history *history, uint32_t first,
                                             uint32_t end)
{
    uint64_t before = first > 0 ? history->points[first - 1] : 0;
    uint64_t span_ms = (end - first) * heap_history_slice_ms(history);

    return (history->points[end - 1] - before) / greater(span_ms, 1);
}

#endif
