#include "sampler/collector/outside/outside.h"

#include <stdlib.h>

#include "common/base/bounds.h"
#include "sampler/collector/outside/link_register.h"
#include "sampler/collector/outside/unwind_tables.h"
#include "sampler/unwind/epilogue.h"
#include "sampler/unwind/step.h"

#define FRAME_SEARCH_BYTES (16 * KIB)

/* A loader's first code, which calls the constructors, has no unwind data. */
#define ENTRY_CODE_BYTES 80

enum progress {
    PROGRESS_CALLER,
    PROGRESS_END,
    PROGRESS_CUT,
};

struct outside {
    struct symbolizer *symbolizer;
    struct unwind_tables *tables;
};

struct remote_walk {
    struct cursor cursor;
    struct outside *outside;
    struct remote *remote;
    const struct stack_copy *copy; /* NULL for a blocked thread */
    const struct image *image;     /* of the present frame */
    struct stack *stack;
    unsigned certain_depth; /* the frames up to the last that no unwind rules led from */
};

struct outside *outside_create(struct symbolizer *symbolizer)
{
    struct outside *outside = calloc(1, sizeof *outside);

    if (!outside || !(outside->tables = unwind_tables_create())) {
        free(outside);
        return NULL;
    }
    outside->symbolizer = symbolizer;
    return outside;
}

void outside_destroy(struct outside *outside)
{
    if (outside)
        unwind_tables_destroy(outside->tables);
    free(outside);
}

/* A running thread's stack has moved on, so beyond the copy only code may be read. */
static bool read_memory(struct memory *memory, uintptr_t address, void *to, size_t size)
{
    const struct remote_walk *walk =
        (struct remote_walk *)((char *)memory - offsetof(struct remote_walk, cursor.memory));
    const struct stack_copy *copy = walk->copy;
    const struct image *image;
    uintptr_t offset;

    if (!copy)
        return remote_read(walk->remote, address, to, size);
    offset = address - copy->registers[REGISTER_SP];
    if (offset < copy->size && size <= copy->size - offset) {
        memcpy(to, copy->bytes + offset, size);
        return true;
    }
    image = remote_known_image(walk->remote, address);
    return image && remote_read_image(walk->remote, image, address, to, size);
}

static bool read_word(struct remote_walk *walk, uintptr_t address, uintptr_t *word)
{
    return memory_read_word(&walk->cursor.memory, address, word);
}

static bool read_call(struct remote_walk *walk, uintptr_t return_address,
                      uint8_t code[CALL_BYTES_MAX])
{
    return read_memory(&walk->cursor.memory, return_address - CALL_BYTES_MAX, code, CALL_BYTES_MAX);
}

static uintptr_t present_function(const struct remote_walk *walk)
{
    struct place place = walk->stack->places[walk->stack->depth - 1];

    return walk->image->bias + symbolizer_function_start(walk->outside->symbolizer, place);
}

/* Linux does not tell a blocked thread's frame pointer, and code built without optimisation needs
 * it. It lies just below the return address. That is accepted where the prologue puts it if it
 * follows any call, and further up only if it follows a call of this very function. */
static bool recover_frame_pointer(struct remote_walk *walk)
{
    struct cursor *cursor = &walk->cursor;
    uintptr_t function = present_function(walk);
    uint8_t prologue[PROLOGUE_BYTES];
    uintptr_t expected;

    if (MACHINE_HAS_LINK_REGISTER) {
        walk->certain_depth = lesser(walk->certain_depth, walk->stack->depth);
        return !walk->copy && link_register_find_frame(walk->remote, cursor, function);
    }
    if (!read_memory(&cursor->memory, function, prologue, sizeof prologue))
        return false;
    expected = cursor->value[REGISTER_SP] + machine_frame_size(prologue);
    for (uintptr_t fp = expected; fp < expected + FRAME_SEARCH_BYTES; fp += sizeof fp) {
        uint8_t code[CALL_BYTES_MAX];
        uintptr_t address;

        if (!read_word(walk, fp + sizeof fp, &address))
            break;
        if (read_call(walk, address, code)
            && (machine_direct_call(code, address) == function
                || (fp == expected && machine_follows_call(code)))) {
            cursor_set_register(cursor, REGISTER_FP, fp);
            return true;
        }
    }
    return false;
}

static bool knows_frame_pointer(const struct cursor *cursor)
{
    return cursor->known >> REGISTER_FP & 1;
}

static bool lacks_link_register(const struct cursor *cursor, const struct rules *rules)
{
    return MACHINE_HAS_LINK_REGISTER && cursor->interrupted
           && rules->kind[REGISTER_RETURN] == RULE_UNCHANGED
           && !(cursor->known & REGISTER_BIT(REGISTER_RETURN));
}

static bool recover_link_register(struct remote_walk *walk, const struct rules *rules)
{
    walk->certain_depth = walk->stack->depth;
    return link_register_recover(walk->outside->tables, walk->remote, &walk->cursor,
                                 present_function(walk), rules);
}

static enum progress step_by_table(struct remote_walk *walk, const struct fde *fde,
                                   const struct rules *rules)
{
    struct cursor *cursor = &walk->cursor;

    if (rules->kind[REGISTER_RETURN] == RULE_UNDEFINED)
        return PROGRESS_END;
    if (lacks_link_register(cursor, rules) && !recover_link_register(walk, rules))
        return PROGRESS_CUT;
    cursor->wanted_unknown = false;
    if (step_by_rules(cursor, fde, rules))
        return PROGRESS_CALLER;
    if (!cursor->wanted_unknown || knows_frame_pointer(cursor) || !recover_frame_pointer(walk))
        return PROGRESS_CUT;
    return step_by_rules(cursor, fde, rules) ? PROGRESS_CALLER : PROGRESS_CUT;
}

static bool step_by_epilogue(struct remote_walk *walk)
{
    struct cursor before = walk->cursor;

    if (before.interrupted && epilogue_step(&walk->cursor, walk->image->start, walk->image->end))
        return true;
    walk->cursor = before;
    return false;
}

static bool is_go(const struct remote_walk *walk)
{
    return symbols_are_go(walk->outside->symbolizer->symbols[walk->image->module]);
}

/* Go has no .eh_frame, but each of its functions that calls another keeps a frame pointer. In a
 * prologue that is still the caller's, so the innermost frame is left only by way of its own call.
 */
static enum progress step_in_go(struct remote_walk *walk)
{
    struct cursor *cursor = &walk->cursor;
    uintptr_t *value = cursor->value;
    uint8_t code[CALL_BYTES_MAX];
    uintptr_t callee;
    uintptr_t fp;

    if (!knows_frame_pointer(cursor) && !recover_frame_pointer(walk))
        return PROGRESS_CUT;
    fp = value[REGISTER_FP];
    if (fp == 0 && !cursor->interrupted)
        return PROGRESS_END;
    if (fp < value[REGISTER_SP] || !read_word(walk, fp + sizeof fp, &value[REGISTER_PC])
        || !read_word(walk, fp, &value[REGISTER_FP]))
        return PROGRESS_CUT;
    if (cursor->interrupted && read_call(walk, value[REGISTER_PC], code)) {
        callee = machine_direct_call(code, value[REGISTER_PC]);
        if (callee && callee != present_function(walk))
            return PROGRESS_CUT;
    }
    value[REGISTER_SP] = fp + 2 * sizeof fp;
    cursor->known =
        REGISTER_BIT(REGISTER_FP) | REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC);
    cursor->interrupted = false;
    return PROGRESS_CALLER;
}

static bool was_remapped(const struct stack_copy *copy, uintptr_t address)
{
    for (size_t i = 0; copy && i < copy->remapped_count; i++) {
        if (address >= copy->remapped[i].start && address < copy->remapped[i].end)
            return true;
    }
    return false;
}

static bool add_frame(struct remote_walk *walk, uintptr_t pc)
{
    struct stack *stack = walk->stack;

    if (stack->depth == LIMIT_STACK_DEPTH || was_remapped(walk->copy, pc))
        return false;
    walk->image = remote_find(walk->remote, pc);
    if (!walk->image)
        return false;
    stack->pcs[stack->depth] = pc;
    stack->sps[stack->depth] = walk->cursor.value[REGISTER_SP];
    stack->places[stack->depth++] = (struct place){walk->image->module, pc - walk->image->bias};
    return true;
}

/* On Arm a signal handler returns to the vDSO, the one image with no inode. Its rules there are
 * missing, or skip a frame. */
static bool step_over_signal(struct remote_walk *walk)
{
    struct cursor *cursor = &walk->cursor;
    uint8_t code[SIGNAL_RETURN_BYTES];
    uintptr_t registers[REGISTER_COUNT];
    size_t offset;

    if (walk->image->inode != 0
        || !read_memory(&cursor->memory, cursor->value[REGISTER_PC], code, sizeof code))
        return false;
    offset = machine_signal_registers_offset(code);
    if (offset == 0
        || !read_memory(&cursor->memory, cursor->value[REGISTER_SP] + offset, registers,
                        sizeof registers))
        return false;
    memcpy(cursor->value, registers, sizeof registers);
    cursor->known = REGISTER_BIT(REGISTER_COUNT) - 1;
    cursor->interrupted = true;
    return true;
}

/* From a frame with no unwind rules. */
static enum progress step_otherwise(struct remote_walk *walk, uintptr_t pc)
{
    if (!walk->cursor.interrupted && pc - walk->image->entry < ENTRY_CODE_BYTES)
        return PROGRESS_END;
    if (!step_by_epilogue(walk))
        return is_go(walk) ? step_in_go(walk) : PROGRESS_CUT;
    if (!is_go(walk))
        walk->certain_depth = walk->stack->depth;
    return PROGRESS_CALLER;
}

static enum progress step(struct remote_walk *walk)
{
    const struct cursor *cursor = &walk->cursor;
    uintptr_t pc = cursor->value[REGISTER_PC] - !cursor->interrupted;
    struct fde fde;
    struct row row;

    if (cursor->value[REGISTER_PC] == 0 && !cursor->interrupted)
        return PROGRESS_END;
    if (!add_frame(walk, pc))
        return PROGRESS_CUT;
    if (step_over_signal(walk))
        return PROGRESS_CALLER;
    if (unwind_tables_find(walk->outside->tables, walk->remote, walk->image, pc, &fde, &row))
        return step_by_table(walk, &fde, &row.rules);
    return step_otherwise(walk, pc);
}

/* As in the sampler's own walk, a caller that only an epilogue gave is believed if the stack can be
 * followed from there to the thread's start. */
static void walk_from(struct remote_walk *walk, struct cursor start)
{
    struct stack *stack = walk->stack;
    enum progress progress = PROGRESS_CALLER;

    walk->cursor = start;
    walk->cursor.interrupted = true;
    walk->cursor.memory.read_foreign = read_memory;
    walk->certain_depth = LIMIT_STACK_DEPTH;
    stack->depth = 0;
    while (progress == PROGRESS_CALLER)
        progress = step(walk);
    stack->whole = progress == PROGRESS_END;
    if (!stack->whole && stack->depth > walk->certain_depth)
        stack->depth = walk->certain_depth;
}

static void walk_with_fresh_images(struct remote_walk *walk, struct cursor start)
{
    walk_from(walk, start);
    if (!walk->stack->whole && remote_catch_up(walk->remote)) {
        remote_begin_visit(walk->remote);
        walk_from(walk, start);
    }
}

void outside_unwind(struct outside *outside, struct remote *remote, uintptr_t sp, uintptr_t pc,
                    struct stack *stack)
{
    struct remote_walk walk = {.outside = outside, .remote = remote, .stack = stack};
    struct cursor start = {.value = {[REGISTER_SP] = sp, [REGISTER_PC] = pc},
                           .known = REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC)};

    remote_begin_visit(remote);
    walk_with_fresh_images(&walk, start);
}

void outside_unwind_copy(struct outside *outside, struct remote *remote,
                         const struct stack_copy *copy, struct stack *stack)
{
    struct remote_walk walk = {.outside = outside, .remote = remote, .copy = copy, .stack = stack};
    struct cursor start = {.known = REGISTER_BIT(REGISTER_COUNT) - 1};

    memcpy(start.value, copy->registers, sizeof start.value);
    walk_with_fresh_images(&walk, start);
}
