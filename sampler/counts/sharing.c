#include "sampler/counts/sharing.h"

#include <string.h>

#include "sampler/counts/listing.h"
#include "sampler/counts/rows.h"

/* A fork's first calls come before the sampler has heard of it, and of a bare clone it never does.
 */
#define ATTEMPTS_MAX 64

static bool wants_shapes;

void sharing_want_shapes(void)
{
    wants_shapes = true;
}

static void set_state(enum area_state state)
{
    struct segment_header *header = siteprof_sampler_services.segment();

    if (header)
        header->areas[AREA_COUNTS].state = state;
}

void sharing_give_up(void)
{
    tally.owner = 0;
    tally.is_over = true;
    set_state(AREA_INCOMPLETE);
}

static bool copy(void *to, const void *from, size_t size)
{
    if (!rows_reserve(to, size))
        return false;
    memcpy(to, from, size);
    return true;
}

static bool copy_listing(struct listing *shared)
{
    struct listing_head head = listing.head;

    tally.functions = head.function_count;
    return copy(shared->names, listing.names, head.names_size)
           && copy(shared->files, listing.files, head.file_count * sizeof *listing.files)
           && copy(shared->functions, listing.functions,
                   head.function_count * sizeof *listing.functions)
           && copy(&shared->head, &head, sizeof head);
}

/* A thread that claims a row meanwhile sees the new extent, or is seen here. */
static bool fill_area(struct counts_area *area)
{
    if (!copy_listing(&area->listing))
        return false;
    tally.has_shapes = wants_shapes;
    for (uint32_t i = 0; i <= tally.rows; i++) {
        if (!rows_reserve_row(&area->rows[i]))
            return false;
    }
    return true;
}

static struct counts_area *find_area(void)
{
    return siteprof_sampler_services.area(AREA_COUNTS, sizeof(struct counts_area));
}

void sharing_open(void)
{
    struct counts_area *area;

    if (tally.owner || tally.is_over)
        return;
    if (!siteprof_sampler_services.is_sampled() || !siteprof_sampler_services.segment()) {
        tally.is_over = ++tally.attempts == ATTEMPTS_MAX;
        return;
    }
    area = find_area();
    if (!area || !fill_area(area)) {
        sharing_give_up();
        return;
    }
    area->rows[COUNTS_COMMON_ROW].owner = area->owner;
    tally.area = area;
    tally.owner = area->owner;
    set_state(AREA_OPEN);
}

void sharing_update(void)
{
    if (tally.owner && (tally.area->owner != tally.owner || !fill_area(tally.area)))
        sharing_give_up();
}

void sharing_update_doubts(void)
{
    if (tally.owner && tally.area->owner == tally.owner) {
        tally.area->listing.head.doubt_of_all = listing.head.doubt_of_all;
        tally.area->listing.head.doubt_of_missing = listing.head.doubt_of_missing;
    }
}
