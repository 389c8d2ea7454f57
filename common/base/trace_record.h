/* The records in which a thread tells of its MPI calls. They go from its ring into the trace's file
 * unchanged, and every later release reads them: add kinds, and never change one.
 *
 * A record is its kind in one byte, and then its values, each in base 128 as protobuf has it. What
 * a call did comes first, and its TRACE_CALL ends it. A `comm` is the serial of the ring's latest
 * TRACE_COMM that has it, a `peer` a rank as the program gave it, and a `key` stands for a request
 * or a matched message in all the process's threads. */
#ifndef SITEPROF_COMMON_BASE_TRACE_RECORD_H
#define SITEPROF_COMMON_BASE_TRACE_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In place of a peer, a tag, a root or a thread's number: any, none or not known. */
#define TRACE_ANY 0x80000000U

enum trace_kind {
    TRACE_CALL,         /* its number, ns since the ring's previous call began, ns that it took */
    TRACE_THREAD,       /* the number of the thread that has the ring now, rank, ranks */
    TRACE_LOSS,         /* some of the process's messages are in no record */
    TRACE_SEND,         /* comm, peer, tag, bytes */
    TRACE_RECEIVE,      /* comm, peer, tag, bytes */
    TRACE_POST,         /* comm, peer, tag, key */
    TRACE_ARRIVAL,      /* key, peer, tag, bytes */
    TRACE_CANCEL,       /* key; also for a persistent receive that was not started */
    TRACE_RENAME,       /* key, new key */
    TRACE_PREPARE_SEND, /* comm, peer, tag, key, bytes */
    TRACE_PREPARE_RECEIVE, /* comm, peer, tag, key */
    TRACE_START_SEND,      /* key */
    TRACE_START_RECEIVE,   /* key */
    TRACE_COLLECTIVE,      /* comm, root, bytes */
    TRACE_CREATE,          /* handle, and the comm whose ranks all made the call, or 0 */
    TRACE_COMM,            /* see enum trace_comm_value */
    TRACE_KINDS
};

/* A member's position is its rank. In an intercommunicator one group follows the other. */
enum trace_comm_value {
    TRACE_COMM_SERIAL,
    TRACE_COMM_HANDLE,
    TRACE_COMM_SORT,
    TRACE_COMM_POSITION,    /* the caller's */
    TRACE_COMM_FIRST_PEER,  /* the position of peer 0 */
    TRACE_COMM_FINGERPRINT, /* of its members, and the same in each of them */
    TRACE_VALUES_MAX
};

enum trace_comm_sort {
    TRACE_COMM_FOREIGN, /* its members are not known, or not all in this MPI_COMM_WORLD */
    TRACE_COMM_WORLD,
    TRACE_COMM_INTRA,
    TRACE_COMM_INTER,
};

#define TRACE_VALUE_BYTES_MAX 10
#define TRACE_RECORD_BYTES_MAX (1 + TRACE_VALUES_MAX * TRACE_VALUE_BYTES_MAX)

struct trace_record {
    enum trace_kind kind;
    uint64_t values[TRACE_VALUES_MAX];
};

static inline unsigned trace_value_count(enum trace_kind kind)
{
    static const uint8_t counts[TRACE_KINDS] = {
        [TRACE_CALL] = 3,
        [TRACE_THREAD] = 3,
        [TRACE_SEND] = 4,
        [TRACE_RECEIVE] = 4,
        [TRACE_POST] = 4,
        [TRACE_ARRIVAL] = 4,
        [TRACE_CANCEL] = 1,
        [TRACE_RENAME] = 2,
        [TRACE_PREPARE_SEND] = 5,
        [TRACE_PREPARE_RECEIVE] = 4,
        [TRACE_START_SEND] = 1,
        [TRACE_START_RECEIVE] = 1,
        [TRACE_COLLECTIVE] = 3,
        [TRACE_CREATE] = 2,
        [TRACE_COMM] = TRACE_VALUES_MAX,
    };

    return counts[kind];
}

/* `out` has room for TRACE_RECORD_BYTES_MAX. Returns the record's size. */
static inline size_t trace_record_write(uint8_t *out, enum trace_kind kind, const uint64_t *values)
{
    size_t size = 0;

    out[size++] = (uint8_t)kind;
    for (unsigned i = 0; i < trace_value_count(kind); i++) {
        uint64_t value = values[i];

        for (; value >= 0x80; value >>= 7)
            out[size++] = (uint8_t)(value | 0x80);
        out[size++] = (uint8_t)value;
    }
    return size;
}

static inline bool trace_value_read(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;

        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Moves `*at` past the record. Fails if no whole record is there. */
static inline bool trace_record_read(const uint8_t **at, const uint8_t *end,
                                     struct trace_record *record)
{
    if (*at == end || **at >= TRACE_KINDS)
        return false;
    record->kind = (enum trace_kind)(*(*at)++);
    for (unsigned i = 0; i < trace_value_count(record->kind); i++) {
        if (!trace_value_read(at, end, &record->values[i]))
            return false;
    }
    return true;
}

#endif
