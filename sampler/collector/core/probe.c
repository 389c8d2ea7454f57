#include "sampler/collector/core/probe.h"

#include <string.h>

#include "common/base/clock.h"

#define POLL_GAP_NS_MIN (200 * NS_PER_MS)
#define POLL_GAP_NS_MAX (2 * NS_PER_S)
#define POLLS_PER_AGE 12

const struct active_probe *probe_find(const struct collector *collector, const struct probe *probe)
{
    for (size_t i = 0; i < collector->probes.count; i++) {
        if (collector->probes.items[i].probe == probe)
            return &collector->probes.items[i];
    }
    return NULL;
}

const char *probe_variable(const struct buffer *environment, const char *name)
{
    size_t length = strlen(name);

    for (size_t at = 0; at < environment->size; at += strlen(environment->data + at) + 1) {
        const char *entry = environment->data + at;

        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    }
    return NULL;
}

bool probe_poll_is_due(const struct collector *collector, uint64_t polled_ns, uint64_t start_ns)
{
    uint64_t gap_ns = excess(collector->now_ns, start_ns) / POLLS_PER_AGE;

    return collector->answering
           || collector->now_ns - polled_ns
                  >= lesser(greater(gap_ns, POLL_GAP_NS_MIN), POLL_GAP_NS_MAX);
}
