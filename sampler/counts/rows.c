#include "sampler/counts/rows.h"

#include "sampler/preload/kernel.h"

struct tally_page tally;
__thread struct seat seat __attribute__((tls_model("initial-exec"))) = {.owner = NO_OWNER};

bool rows_reserve(const void *start, size_t size)
{
    const char *end = (const char *)start + size;

    for (const char *page = (const char *)start - (uintptr_t)start % SEGMENT_PAGE; page < end;
         page += SEGMENT_PAGE) {
        if (!kernel_can_write(page))
            return false;
    }
    return true;
}

bool rows_reserve_row(struct counts_row *row)
{
    return rows_reserve(row,
                        offsetof(struct counts_row, calls) + tally.functions * sizeof(uint64_t))
           && (!tally.has_shapes || rows_reserve(row->shapes, sizeof row->shapes));
}
