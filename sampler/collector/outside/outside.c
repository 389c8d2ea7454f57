#include "sampler/collector/outside/outside.h"

#include <dwarf.h>
#include <libunwind.h>
#include <stdlib.h>

#include "sampler/arch/machine.h"

#define FRAME_SEARCH_BYTES (16 * KIB)

/* Exported by libunwind for callers that know where the table is, but not declared. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
                        unw_proc_info_t *info, int need_unwind_info, void *context);

struct outside {
    struct symbolizer *symbolizer;
    struct remote *remote;
    unw_addr_space_t space;
    uint64_t generation;

    /* The frame that libunwind starts from. */
    uintptr_t sp;
    uintptr_t pc;
    uintptr_t fp; /* 0 if not known */
    bool wanted_fp;
};

struct index_header {
    uint8_t version;
    uint8_t start_encoding;
    uint8_t count_encoding;
    uint8_t table_encoding;
    int32_t start;
    uint32_t rows;
};

/* On "no information" libunwind would guess from the frame pointer; any other error stops it. */
static int find_proc_info(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
                          int need_unwind_info, void *context)
{
    struct outside *outside = context;
    const struct image *image = remote_find(outside->remote, pc);
    unw_dyn_info_t table = {.format = UNW_INFO_FORMAT_REMOTE_TABLE};
    struct index_header header;

    if (!image || !remote_read(outside->remote, image->eh_frame_index, &header, sizeof header)
        || header.version != 1 || header.count_encoding != DW_EH_PE_udata4
        || header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return -UNW_EINVAL;
    table.start_ip = image->start;
    table.end_ip = image->end;
    table.u.rti.segbase = image->eh_frame_index;
    table.u.rti.table_data = image->eh_frame_index + sizeof header;
    table.u.rti.table_len = header.rows;
    return search_unwind_table(space, pc, &table, info, need_unwind_info, context) < 0 ? -UNW_EINVAL
                                                                                       : 0;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
    (void)space;
    (void)info;
    (void)context;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libunwind gives the signature.
static int get_dyn_info_list_addr(unw_addr_space_t space, unw_word_t *address, void *context)
{
    (void)space;
    (void)address;
    (void)context;
    return -UNW_ENOINFO;
}

static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                      void *context)
{
    struct outside *outside = context;

    (void)space;
    return !write && remote_read(outside->remote, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
}

static int access_reg(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                      void *context)
{
    struct outside *outside = context;

    (void)space;
    if (write)
        return -UNW_EREADONLYREG;
    *value = number == REGISTER_PC   ? outside->pc
             : number == REGISTER_SP ? outside->sp
             : number == REGISTER_FP ? outside->fp
                                     : 0;
    outside->wanted_fp |= number == REGISTER_FP && !outside->fp;
    return *value ? 0 : -UNW_EBADREG;
}

struct outside *outside_create(struct symbolizer *symbolizer, struct remote *remote)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_proc_info,
        .put_unwind_info = put_unwind_info,
        .get_dyn_info_list_addr = get_dyn_info_list_addr,
        .access_mem = access_mem,
        .access_reg = access_reg,
    };
    struct outside *outside = calloc(1, sizeof *outside);

    if (!outside || !(outside->space = unw_create_addr_space(&accessors, 0))) {
        free(outside);
        return NULL;
    }
    outside->symbolizer = symbolizer;
    outside->remote = remote;
    unw_set_caching_policy(outside->space, UNW_CACHE_GLOBAL);
    return outside;
}

void outside_destroy(struct outside *outside)
{
    if (outside)
        unw_destroy_addr_space(outside->space);
    free(outside);
}

/* Linux does not tell the frame pointer, and code built without optimisation needs it. It lies just
 * below the return address. That is accepted where the prologue puts it if it follows any call, and
 * further up only if it follows a call of this very function. */
static uintptr_t recover_frame_pointer(struct outside *outside, uintptr_t sp, uintptr_t function)
{
    uint8_t prologue[PROLOGUE_BYTES];
    uintptr_t expected;

    if (!remote_read(outside->remote, function, prologue, sizeof prologue))
        return 0;
    expected = sp + machine_frame_size(prologue);
    for (uintptr_t fp = expected; fp < expected + FRAME_SEARCH_BYTES; fp += sizeof fp) {
        uint8_t code[CALL_BYTES_MAX];
        uintptr_t address;

        if (!remote_read(outside->remote, fp + sizeof fp, &address, sizeof address))
            break;
        if (remote_read(outside->remote, address - sizeof code, code, sizeof code)
            && (machine_direct_call(code, address) == function
                || (fp == expected && machine_follows_call(code))))
            return fp;
    }
    return 0;
}

/* Returns as unw_step does. */
static int step(struct outside *outside, unw_cursor_t *cursor, const struct image *image,
                uintptr_t pc)
{
    struct place place = {image->module, pc - image->bias};
    unw_word_t sp;
    int result;

    if (unw_get_reg(cursor, UNW_REG_SP, &sp) < 0)
        return -1;
    outside->wanted_fp = false;
    result = unw_step(cursor);
    if (result >= 0 || !outside->wanted_fp)
        return result;
    outside->sp = sp;
    outside->pc = pc;
    outside->fp = recover_frame_pointer(
        outside, sp, image->bias + symbolizer_function_start(outside->symbolizer, place));
    if (!outside->fp || unw_init_remote(cursor, outside->space, outside) < 0)
        return -1;
    return unw_step(cursor);
}

static void unwind(struct outside *outside, uintptr_t sp, uintptr_t pc, struct stack *stack)
{
    unw_cursor_t cursor;
    int result = 1;

    stack->depth = 0;
    stack->whole = false;
    remote_begin_visit(outside->remote);
    if (outside->generation != remote_generation(outside->remote))
        unw_flush_cache(outside->space, 0, 0);
    outside->generation = remote_generation(outside->remote);
    outside->sp = sp;
    outside->pc = pc;
    outside->fp = 0;
    if (unw_init_remote(&cursor, outside->space, outside) < 0)
        return;
    while (result > 0 && stack->depth < LIMIT_STACK_DEPTH) {
        const struct image *image;
        unw_word_t address;

        if (unw_get_reg(&cursor, UNW_REG_IP, &address) < 0)
            return;
        address -= stack->depth > 0;
        if (!(image = remote_find(outside->remote, address)))
            return;
        stack->places[stack->depth++] = (struct place){image->module, address - image->bias};
        result = step(outside, &cursor, image, address);
    }
    stack->whole = result == 0;
}

void outside_unwind(struct outside *outside, uintptr_t sp, uintptr_t pc, struct stack *stack)
{
    unwind(outside, sp, pc, stack);
    if (!stack->whole && remote_catch_up(outside->remote))
        unwind(outside, sp, pc, stack);
}
