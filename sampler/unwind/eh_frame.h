/* Finds the entry of .eh_frame that describes an address. Safe in a signal handler, and with any
 * bytes: no read leaves the given bounds. */
#ifndef SITEPROF_SAMPLER_UNWIND_EH_FRAME_H
#define SITEPROF_SAMPLER_UNWIND_EH_FRAME_H

#include "sampler/unwind/reader.h"

struct eh_frame {
    struct reader index;   /* .eh_frame_hdr */
    struct reader entries; /* readable memory that includes .eh_frame */

    /* If set, it is asked before any part of the two is read. */
    bool (*is_resident)(const void *at, size_t size);
};

struct fde {
    uintptr_t start; /* of the code that it covers */
    uintptr_t end;
    struct reader common_program;
    struct reader program;
    uint64_t code_factor;
    uint64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation;
    bool signal_frame;
};

#define EH_FRAME_HEADER_BYTES_MAX 24 /* of the index */

/* Where the index says that .eh_frame begins; 0 if it cannot be read. */
uintptr_t eh_frame_start(struct reader index);

bool eh_frame_find(const struct eh_frame *eh_frame, uintptr_t pc, struct fde *fde);

/* The entry that begins at `address`, unless it is a common one. It needs no index. */
bool eh_frame_read_entry(const struct eh_frame *eh_frame, uintptr_t address, struct fde *fde);

uintptr_t eh_frame_read_pointer(struct reader *reader, uint8_t encoding);

#endif
