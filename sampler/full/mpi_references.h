/* Remembers what each plug-in's references to MPI would have been bound to without us.
 *
 * The loader binds them all to our wrappers, which are in the global scope. Without us the result
 * depends on the moment: a library that is bound to its own stubs keeps them when an MPI enters the
 * global scope later. So before each dlopen, the references that are bound by then are settled.
 *
 * A wrapper cannot always tell who called it, since a call may be a jump. So a reference that does
 * not belong with the others is pointed straight at its function, and passes us by.
 *
 * What is loaded at the program's start sees the global scope alone, and needs none of this. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_REFERENCES_H
#define SITEPROF_SAMPLER_FULL_MPI_REFERENCES_H

#include <stdbool.h>

/* Takes in the files that have come and gone. */
void mpi_references_follow_files(void);

/* Settles what the loader has bound, and releases the references to stubs. `deep` is for a dlopen
 * with RTLD_DEEPBIND. */
void mpi_references_before_loading(bool deep);

/* What the references to one wrapper are meant for. Any of it may be NULL. */
struct meanings {
    void *common;    /* the global definition, or else what those that still lead to us agree on */
    void *of_caller; /* if the caller's file has a reference */
    void *mpi;       /* these two are of the references that could have made the present call */
    void *stub;
    bool stub_is_newer;
    bool contested; /* some are not meant for `common` */
};

/* `global` is the definition behind ours in the global scope, or NULL. Afterwards every reference
 * that leads to the wrapper is meant for `common`. */
struct meanings mpi_references_sort_out(unsigned wrapper, void *global, const void *caller);

#endif
