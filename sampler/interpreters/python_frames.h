/* Follows a thread's chain of CPython frames, and finds the native frame that runs each. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_PYTHON_FRAMES_H
#define SITEPROF_SAMPLER_INTERPRETERS_PYTHON_FRAMES_H

#include "sampler/interpreters/interpreter.h"
#include "sampler/interpreters/python_layout.h"

struct python_walk {
    struct target *target;
    const struct python_layout *layout;
    struct address_range code;      /* of the interpreter's file */
    struct address_range evaluator; /* _PyEval_EvalFrameDefault */
    const struct native_stack *native;
};

/* `innermost` is what the thread's state points to: a frame, or a _PyCFrame. Fails if there are no
 * frames, or if the signal came while they were being linked. */
bool python_follow_frames(const struct python_walk *walk, uintptr_t innermost,
                          struct interpreted_stack *stack);

#endif
