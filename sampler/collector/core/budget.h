/* Measures what profiling costs, and slows all sampling while that passes the site's budget. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_BUDGET_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_BUDGET_H

#include "sampler/collector/core/collector.h"

struct budget {
    uint64_t counted_cpu_ns; /* of ours, already in the state's total */

    /* The running totals when the present window began. */
    uint64_t window_start_ns;
    uint64_t cost_ns;
    uint64_t job_cpu_ns;
    bool was_over; /* in the window before */
};

void budget_begin(struct budget *budget, struct collector *collector);
void budget_review(struct budget *budget, struct collector *collector);

#endif
