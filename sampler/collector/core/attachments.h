/* Samples from outside the threads that give no samples themselves: those in slots of ours, and
 * those in which the sampler has fallen silent. Each gets a perf event, until it ends or its
 * sampler is heard again. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ATTACHMENTS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ATTACHMENTS_H

#include "sampler/collector/core/watch.h"

struct attachments *attachments_create(void);
void attachments_destroy(struct attachments *attachments);

/* Whether the kernel lets this user sample threads. */
bool attachments_are_allowed(const struct collector *collector);

/* Readable when a ring fills or a thread has ended. */
int attachments_fd(const struct attachments *attachments);

void attachments_note_ends(const struct attachments *all);

/* `woken` is by that descriptor. Returns false if it may have been for samples that only a round
 * can read. */
bool attachments_drain_between_rounds(struct collector *collector, bool woken);

/* For a thread with a row, in each round: the first before its look and its ring, the second after
 * its look. */
void attachment_drain(struct collector *collector, struct watch *watch, uint32_t index);
void attachment_review(struct collector *collector, struct watch *watch, uint32_t index);

void attachment_release(struct thread_watch *thread);

#endif
