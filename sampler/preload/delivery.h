/* Runs a handler of the program's as the kernel would have without us: on the same stack, under the
 * same mask, and with nothing of ours beneath it. It may return, jump, throw or switch stacks.
 *
 * The kernel has entered a handler of ours, on our signal stack. Its frame is copied to where it
 * belongs, and our return is turned into the start of the program's handler, so that the kernel
 * changes stack and mask in one step. */
#ifndef SITEPROF_SAMPLER_PRELOAD_DELIVERY_H
#define SITEPROF_SAMPLER_PRELOAD_DELIVERY_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* What the program asked for. */
struct handler {
    void (*function)(int number, siginfo_t *info, void *context);
    uint64_t mask;
    int flags;
    bool is_go; /* it runs on the stack that the kernel chose (go_runtime.h) */
};

/* Returns false if the frame is in the right place already. The mask is then set, and the caller is
 * to call the function. */
bool delivery_move(const struct handler *handler, int number, siginfo_t *info, ucontext_t *context);

/* A timer may fire just as another signal is delivered, as Go's signal of preemption often is. Its
 * sample is then taken at the start of that signal's handler, or when we set the handler's mask.
 * Returns the context of the code that used the time. It may fault. */
const ucontext_t *delivery_context_at_work(const ucontext_t *context);

#endif
