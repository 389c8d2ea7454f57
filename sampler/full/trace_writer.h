/* A thread's side of its ring of MPI calls (sampler/trace_rings.h). It never waits: a call that
 * finds no room is only counted. */
#ifndef SITEPROF_SAMPLER_FULL_TRACE_WRITER_H
#define SITEPROF_SAMPLER_FULL_TRACE_WRITER_H

#include "common/base/trace_record.h"
#include "sampler/trace_rings.h"

/* Start from {0}. When its thread ends, the next one takes it over. */
struct trace_writer {
    struct trace_ring *ring;
    uint8_t *bytes;
    uint64_t size;
    uint64_t head;     /* as published */
    uint64_t cursor;   /* beyond that, the records of the call that is being written */
    uint64_t reserved; /* bytes whose pages are real */
    uint64_t last_start_ns;
    bool refused;    /* no ring could be had */
    bool introduced; /* the ring tells which thread has it */
    bool told_of_loss;

    /* Of the call that is being written. */
    bool has_details;
    bool overflowed;
};

/* Whether the process was started in mode trace. */
bool trace_is_on(void);

/* After the call has returned. If it fails the call is counted as not recorded, and that is all. */
bool trace_writer_begin(struct trace_writer *writer);

void trace_writer_add(struct trace_writer *writer, enum trace_kind kind, const uint64_t *values);
#define TRACE_ADD(writer, kind, ...)                                                               \
    trace_writer_add(writer, kind, (const uint64_t[TRACE_VALUES_MAX]){__VA_ARGS__})

/* A call that `polls` and found nothing gives way to others when the ring is filling. */
void trace_writer_end(struct trace_writer *writer, unsigned call, uint64_t start_ns,
                      uint64_t end_ns, bool polls);

/* Says that a message may have been sent or received with no record of it. */
void trace_note_loss(void);

void trace_reset_after_fork(void);

#endif
