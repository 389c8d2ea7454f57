#include "sampler/collector/core/budget.h"

#include <signal.h>

#include "common/base/clock.h"
#include "sampler/collector/core/watch.h"

#define WINDOW_NS NS_PER_S
#define SLOWDOWN_MAX 16
#define RISE_HEADROOM 0.9 /* of the budget, within which a doubled rate must stay */
#define TRIAL_SIGNALS 8

static void do_nothing(int number)
{
    (void)number;
}

/* A handler cannot time its own delivery and return, so we time those of a few signals to us. */
static uint64_t measure_signal_cost(void)
{
    uint64_t before_ns;
    sigset_t trial;

    sigemptyset(&trial);
    sigaddset(&trial, SIGURG);
    signal(SIGURG, do_nothing);
    sigprocmask(SIG_UNBLOCK, &trial, NULL);
    before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < TRIAL_SIGNALS; i++)
        raise(SIGURG);
    sigprocmask(SIG_BLOCK, &trial, NULL);
    return (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / TRIAL_SIGNALS;
}

/* Reading a file's symbols happens once, and no lower rate would lessen it. */
static uint64_t running_cost_ns(const struct budget *budget, const struct collector *collector)
{
    return excess(budget->counted_cpu_ns,
                  collector->symbolizer->loading_cpu_ns + collector->tracing_cpu_ns)
           + collector->handler_ns + collector->samples * collector->signal_cost_ns;
}

static void begin_window(struct budget *budget, const struct collector *collector, uint64_t now_ns)
{
    budget->window_start_ns = now_ns;
    budget->cost_ns = running_cost_ns(budget, collector);
    budget->job_cpu_ns = collector->job_cpu_ns;
}

void budget_begin(struct budget *budget, struct collector *collector)
{
    *budget = (struct budget){0};
    collector->signal_cost_ns = measure_signal_cost();
}

static void adjust(struct collector *collector, double cost_ppm)
{
    struct totals *totals = collector->state->totals;

    if (cost_ppm > collector->settings.budget_ppm && collector->slowdown < SLOWDOWN_MAX)
        collector->slowdown *= 2;
    else if (2 * cost_ppm < RISE_HEADROOM * collector->settings.budget_ppm
             && collector->slowdown > 1)
        collector->slowdown /= 2;
    totals->greatest_slowdown = (uint32_t)greater(totals->greatest_slowdown, collector->slowdown);
}

void budget_review(struct budget *budget, struct collector *collector)
{
    uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t wall_ns = now_ns - budget->window_start_ns;
    bool over;
    double cost_ppm;

    collector->state->totals->collector_cpu_ns += cpu_ns - budget->counted_cpu_ns;
    budget->counted_cpu_ns = cpu_ns;
    if (budget->window_start_ns && wall_ns < WINDOW_NS)
        return;
    /* A job that mostly waits still holds a core, and that is what we would take from. */
    cost_ppm = 1e6 * (double)excess(running_cost_ns(budget, collector), budget->cost_ns)
               / (double)greater(collector->job_cpu_ns - budget->job_cpu_ns, wall_ns);
    over = budget->window_start_ns && cost_ppm > collector->settings.budget_ppm;
    /* One costly second, as when a program starts, is no reason to lower the rate. */
    if (budget->window_start_ns && (!over || budget->was_over))
        adjust(collector, cost_ppm);
    budget->was_over = over;
    begin_window(budget, collector, now_ns);
}
