#include "ingest/json_memory.h"

#include <jansson.h>
#include <malloc.h>
#include <stdlib.h>

#define CLASS_BYTES 8
#define CLASSES 24
#define SMALLEST_BYTES 24 /* that malloc() gives */
#define KEPT_BYTES_MAX (1 << 20)

struct piece {
    struct piece *next;
};

/* The pieces of a class have at least its number times CLASS_BYTES. All come from malloc(), so a
 * text that Jansson hands out can still go to free(). */
struct kept_pieces {
    struct piece *by_class[CLASSES];
    size_t room_bytes;
};

static _Thread_local bool ran_out;
static _Thread_local struct kept_pieces kept;

static void *allocate(size_t size)
{
    size_t size_class =
        size < SMALLEST_BYTES ? SMALLEST_BYTES / CLASS_BYTES : (size - 1) / CLASS_BYTES + 1;
    struct piece *piece;

    /* malloc() gives sizes two classes apart. */
    for (size_t i = size_class; i <= size_class + 1 && i < CLASSES; i++) {
        if ((piece = kept.by_class[i])) {
            kept.by_class[i] = piece->next;
            __builtin_prefetch(piece->next);
            kept.room_bytes += i * CLASS_BYTES;
            return piece;
        }
    }
    piece = malloc(size);
    ran_out |= !piece;
    return piece;
}

static void give_back(void *memory)
{
    size_t size_class = kept.room_bytes > 0 ? malloc_usable_size(memory) / CLASS_BYTES : 0;
    struct piece *piece = memory;

    if (size_class == 0 || size_class >= CLASSES || size_class * CLASS_BYTES > kept.room_bytes) {
        free(memory);
        return;
    }
    piece->next = kept.by_class[size_class];
    kept.by_class[size_class] = piece;
    kept.room_bytes -= size_class * CLASS_BYTES;
}

void json_memory_watch(void)
{
    json_set_alloc_funcs(allocate, give_back);
}

void json_memory_keep_pieces(void)
{
    kept.room_bytes = KEPT_BYTES_MAX;
}

void json_memory_free_pieces(void)
{
    for (size_t size_class = 0; size_class < CLASSES; size_class++) {
        for (struct piece *piece = kept.by_class[size_class], *next; piece; piece = next) {
            next = piece->next;
            free(piece);
        }
    }
    kept = (struct kept_pieces){0};
}

void json_memory_reset(void)
{
    ran_out = false;
}

bool json_memory_ran_out(void)
{
    return ran_out;
}
