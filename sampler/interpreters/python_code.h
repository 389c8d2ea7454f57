/* Reads one of CPython's frames and its code object.
 *
 * A code object may be freed and its address used for another at once. So nothing is remembered
 * from one walk to the next: a function is known only by the texts that it has at that moment. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_PYTHON_CODE_H
#define SITEPROF_SAMPLER_INTERPRETERS_PYTHON_CODE_H

#include "sampler/interpreters/python_layout.h"
#include "sampler/interpreters/target.h"

#define PYTHON_CODES_REMEMBERED 16

struct python_frame {
    uintptr_t code;
    uintptr_t previous;
    uintptr_t instruction; /* an address from 3.11, and before that an int */
    uint32_t copy;
    bool is_entry; /* it runs no code, and lies on the C stack where the evaluator was entered */
};

/* For one walk. All but the first two start from zero. */
struct python_reader {
    struct target *target;
    const struct python_layout *layout;
    uintptr_t code_type; /* these two once they are verified */
    uintptr_t string_type;
    uintptr_t file_string; /* whose text `file` is; a frame's caller is often in the same file */
    char file[SOURCE_TEXT_BYTES];
    bool has_line; /* a frame in a file of the user's has been given its line */
    struct {
        uintptr_t code;
        uint64_t frame;
    } remembered[PYTHON_CODES_REMEMBERED];
};

bool python_read_frame(struct python_reader *reader, uintptr_t address, struct python_frame *frame);

/* Frames must come innermost first. Only the first one in a file of the user's gets its line, and
 * generated code inside that: lines in all would multiply the stacks of a recursion.
 *
 * Gives the target's frame, or 0 for one that Python's own tracebacks would not show. Fails if the
 * frame makes no sense. */
bool python_name_frame(struct python_reader *reader, const struct python_frame *frame,
                       uint64_t *named);

#endif
