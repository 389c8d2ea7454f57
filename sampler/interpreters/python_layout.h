/* Where each version of CPython keeps what is read of it, as offsets in bytes. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_PYTHON_LAYOUT_H
#define SITEPROF_SAMPLER_INTERPRETERS_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* The way from _PyRuntime to a thread's state, and from there to its frames. */
struct python_thread_layout {
    uint16_t first_interpreter;
    uint16_t next_interpreter;
    uint16_t first_thread;
    uint16_t next_thread;
    uint16_t thread_id;
    uint16_t frame; /* or the _PyCFrame, in the versions that have one */
};

struct python_layout {
    uint8_t minor;
    bool free_threaded;

    /* From 3.13, these are where _Py_DebugOffsets tells each, since patch releases move them. */
    struct python_thread_layout threads;

    struct {
        uint8_t frame;
        uint8_t previous; /* 0 in the versions that have no _PyCFrame */
    } c_frame;

    struct {
        uint8_t code;
        uint8_t previous;
        uint8_t instruction;
        uint8_t owner; /* 0 before 3.12 */
        uint8_t copy;  /* which thread's copy of the bytecode it runs; 0 if there is only one */
    } frame;

    struct {
        uint8_t name;
        uint8_t file;
        uint8_t first_line;
        uint8_t line_table;
        uint8_t bytecode; /* 0 before 3.11 */
        uint8_t copies;
    } code;

    uint8_t object_bytes; /* of the header that ends with the type */
    uint8_t kind_shift; /* in a string's state; the bits for compact and ASCII follow the kind's */
    uint8_t ascii_text;
    uint8_t wide_text;
};

/* NULL for a version that is not known. */
const struct python_layout *python_layout_of(unsigned minor, bool free_threaded);

#endif
