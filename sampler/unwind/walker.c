#include "sampler/unwind/walker.h"

#include "sampler/segment.h"
#include "sampler/unwind/epilogue.h"
#include "sampler/unwind/generated.h"
#include "sampler/unwind/resident.h"
#include "sampler/unwind/rule_cache.h"
#include "sampler/unwind/step.h"

/* The innermost address differs from sample to sample, so it is cached by aligned blocks, where
 * one rule holds for a whole block. */
#define BLOCK_BYTES 128UL
#define BLOCK_KEY (1ULL << 63)

#define CHECKED_MODULES 16

enum progress {
    PROGRESS_CALLER,
    PROGRESS_END,
    PROGRESS_CUT,
    PROGRESS_NO_RULES, /* the cursor has not moved */
};

struct walk {
    struct cursor cursor;
    module_index_f module_index;
    uint64_t era;
    bool cached;   /* the cache may be used */
    bool thorough; /* keep track of every register, not just SP and FP */
    uint64_t *frames;
    struct frame_position *positions;
    unsigned depth;
    struct object object; /* the last one looked up */
    uint32_t module;
    uint16_t checked[CHECKED_MODULES]; /* modules found still loaded in this walk, plus one */

    const struct jit_hints *hints;
    uintptr_t generated_page; /* the last that was found to be in no file */
    unsigned certain_depth;   /* what lies beyond was found by frame pointers; 0 if nothing was */
};

/* Where a module was when it was last looked up. A library may be unloaded without a call of our
 * dlclose, and another take its place. If threads mix their writes, it only fails to match. */
struct residence {
    _Atomic uintptr_t bias;
    const void *_Atomic stamp_at;
    _Atomic size_t stamp_size;
    _Atomic uint64_t stamp_hash;
};

LARGE_VARIABLE static struct rule_cache cache;
LARGE_VARIABLE static struct residence residences[SEGMENT_MODULES];
static _Atomic uint64_t era;
static _Atomic uint32_t changes_under_way;
static uintptr_t (*origin_of_stub)(uintptr_t pc);

void walker_add_stubs(uintptr_t (*origin_of)(uintptr_t pc))
{
    origin_of_stub = origin_of;
}

void walker_begin_change(void)
{
    changes_under_way++;
}

void walker_end_change(void)
{
    era++;
    resident_forget();
    if (changes_under_way > 0)
        changes_under_way--;
}

void walker_reset_after_fork(void)
{
    era++;
    changes_under_way = 0;
}

static struct brief_rule abbreviate(const struct fde *fde, const struct rules *rules)
{
    struct brief_rule rule = {.cfa_offset = rules->cfa_value, .kind = BRIEF_COMPLEX};
    int32_t fp_offset = rules->value[REGISTER_FP];
    bool fp_is_plain =
        rules->kind[REGISTER_FP] == RULE_UNCHANGED
        || (rules->kind[REGISTER_FP] == RULE_AT_OFFSET && fp_offset < 0 && fp_offset >= INT16_MIN);

    if (rules->kind[REGISTER_PC] == RULE_UNDEFINED)
        return (struct brief_rule){.kind = BRIEF_OUTERMOST};
    if (fde->signal_frame || !fp_is_plain || rules->kind[REGISTER_SP] != RULE_UNCHANGED
        || rules->kind[REGISTER_PC] != RULE_AT_OFFSET
        || rules->value[REGISTER_PC] != RETURN_ADDRESS_OFFSET)
        return rule;
    rule.fp_offset = (int16_t)fp_offset;
    if (rules->cfa_register == REGISTER_SP)
        rule.kind = BRIEF_FROM_SP;
    if (rules->cfa_register == REGISTER_FP)
        rule.kind = BRIEF_FROM_FP;
    return rule;
}

static enum progress step_briefly(struct cursor *cursor, struct brief_rule rule)
{
    uintptr_t *value = cursor->value;
    uintptr_t cfa = value[REGISTER_SP];

    if (rule.kind == BRIEF_OUTERMOST)
        return PROGRESS_END;
    if (rule.kind == BRIEF_NO_RULES)
        return PROGRESS_NO_RULES;
    if (rule.kind == BRIEF_FROM_FP && !cursor_read_register(cursor, REGISTER_FP, &cfa))
        return PROGRESS_CUT;
    cfa += (uintptr_t)(intptr_t)rule.cfa_offset;
    if (cfa <= value[REGISTER_SP])
        return PROGRESS_CUT;
    cursor->known &= 1U << REGISTER_FP | 1U << REGISTER_SP | 1U << REGISTER_PC;
    if (rule.fp_offset != 0) {
        if (!memory_read_word(&cursor->memory, cfa + (uintptr_t)(intptr_t)rule.fp_offset,
                              &value[REGISTER_FP]))
            return PROGRESS_CUT;
        cursor->known |= 1U << REGISTER_FP;
    }
    if (!memory_read_word(&cursor->memory, cfa + RETURN_ADDRESS_OFFSET, &value[REGISTER_PC]))
        return PROGRESS_CUT;
    value[REGISTER_SP] = cfa;
    cursor->interrupted = false;
    return PROGRESS_CALLER;
}

static void note_residence(struct walk *walk)
{
    struct residence *residence = &residences[walk->module];
    uint64_t hash = stamp_hash(walk->object.stamp);

    walk->checked[walk->module % CHECKED_MODULES] = (uint16_t)(walk->module + 1);
    if (residence->stamp_hash == hash && residence->bias == walk->object.bias
        && residence->stamp_at == walk->object.stamp.at)
        return;
    residence->bias = walk->object.bias;
    residence->stamp_at = walk->object.stamp.at;
    residence->stamp_size = walk->object.stamp.size;
    residence->stamp_hash = hash;
}

static bool is_still_loaded(struct walk *walk, uintptr_t pc, uint64_t frame)
{
    uint32_t module = frame_module(frame);
    const struct residence *residence = &residences[module % SEGMENT_MODULES];
    uint16_t *checked = &walk->checked[module % CHECKED_MODULES];
    struct stamp stamp;

    if (frame_address(pc - residence->bias) != frame_address(frame))
        return false;
    if (*checked == module + 1)
        return true;
    stamp = (struct stamp){residence->stamp_at, residence->stamp_size};
    if (!resident_check(stamp.at, stamp.size) || stamp_hash(stamp) != residence->stamp_hash)
        return false;
    *checked = (uint16_t)(module + 1);
    return true;
}

static bool recall(struct walk *walk, uintptr_t pc, struct cached_frame *known)
{
    if (!walk->cached)
        return false;
    if (walk->cursor.interrupted
        && rule_cache_get(&cache, (pc & -BLOCK_BYTES) | BLOCK_KEY, walk->era, known))
        known->frame += pc % BLOCK_BYTES;
    else if (!rule_cache_get(&cache, pc, walk->era, known))
        return false;
    return is_still_loaded(walk, pc, known->frame);
}

static void remember(const struct walk *walk, uintptr_t pc, const struct row *row,
                     struct cached_frame known)
{
    uintptr_t block = pc & -BLOCK_BYTES;

    if (!walk->cached || known.rule.kind == BRIEF_COMPLEX || walk->module == MODULE_NO_FILE)
        return;
    if (walk->cursor.interrupted && row->start <= block && block + BLOCK_BYTES <= row->end) {
        known.frame -= pc - block;
        pc = block | BLOCK_KEY;
    }
    rule_cache_put(&cache, pc, walk->era, &known);
}

static bool enter_object(struct walk *walk, uintptr_t pc)
{
    if (pc >= walk->object.code_start && pc < walk->object.code_end)
        return true;
    if (!object_find(pc, &walk->object))
        return false;
    walk->module = walk->module_index(&walk->object);
    if (walk->module < SEGMENT_MODULES)
        note_residence(walk);
    return true;
}

static enum progress step_by_frame_pointer(struct walk *walk)
{
    if (!walk->certain_depth)
        walk->certain_depth = walk->depth;
    return generated_step(&walk->cursor, walk->hints) ? PROGRESS_CALLER : PROGRESS_CUT;
}

__attribute__((noinline)) static enum progress step_in_no_file(struct walk *walk, uintptr_t pc)
{
    uintptr_t origin = origin_of_stub ? origin_of_stub(pc) : 0;
    uint64_t frame;

    if (origin) {
        walk->cursor.value[REGISTER_PC] = origin;
        walk->cursor.interrupted = true;
        return PROGRESS_CALLER;
    }
    frame = generated_frame(&walk->cursor, walk->hints);
    if (!frame)
        return PROGRESS_CUT;
    walk->generated_page = pc & -MEMORY_PAGE;
    walk->frames[walk->depth++] = frame;
    return step_by_frame_pointer(walk);
}

__attribute__((noinline)) static enum progress step_by_lookup(struct walk *walk, uintptr_t pc)
{
    struct cached_frame known = {.rule = {.kind = BRIEF_NO_RULES}};
    struct fde fde;
    struct row row;

    if ((pc & -MEMORY_PAGE) == walk->generated_page
        || address_range_holds(walk->hints->generated, pc))
        return step_in_no_file(walk, pc);
    resident_note_lookup();
    if (!walk->cached)
        resident_forget();
    if (!enter_object(walk, pc))
        return step_in_no_file(walk, pc);
    known.frame = frame_make(walk->module, pc - walk->object.bias);
    walk->frames[walk->depth++] = known.frame;
    if (eh_frame_find(&walk->object.eh_frame, pc, &fde) && cfi_find_row(&fde, pc, &row))
        known.rule = abbreviate(&fde, &row.rules);
    else
        row.start = row.end = pc;
    remember(walk, pc, &row, known);
    if (known.rule.kind == BRIEF_COMPLEX || (walk->thorough && known.rule.kind <= BRIEF_FROM_FP))
        return step_by_rules(&walk->cursor, &fde, &row.rules) ? PROGRESS_CALLER : PROGRESS_CUT;
    return step_briefly(&walk->cursor, known.rule);
}

static void start_cursor(struct cursor *cursor, const ucontext_t *context)
{
    machine_registers(context, cursor->value);
    cursor->known = (1U << REGISTER_COUNT) - 1;
    cursor->interrupted = true;
}

static enum progress walk_on(struct walk *walk)
{
    struct cursor *cursor = &walk->cursor;
    enum progress progress = PROGRESS_CALLER;

    while (progress == PROGRESS_CALLER && walk->depth < LIMIT_STACK_DEPTH) {
        uintptr_t pc = cursor->value[REGISTER_PC] - !cursor->interrupted;
        struct cached_frame known;

        if (cursor->value[REGISTER_PC] == 0 && !cursor->interrupted)
            return PROGRESS_END;
        walk->positions[walk->depth] = (struct frame_position){pc, cursor->value[REGISTER_SP]};
        if (recall(walk, pc, &known)) {
            walk->frames[walk->depth++] = known.frame;
            progress = step_briefly(cursor, known.rule);
        } else {
            progress = step_by_lookup(walk, pc);
        }
        /* Elsewhere a guess from the frame pointer could name a wrong caller. */
        if (progress == PROGRESS_NO_RULES)
            progress = address_range_holds(walk->hints->builtins, pc) ? step_by_frame_pointer(walk)
                                                                      : PROGRESS_CUT;
    }
    return progress;
}

/* For interrupted code whose rules are missing or lead nowhere. The caller that its epilogue gives
 * is believed only if the stack can be followed from there to the thread's start. */
__attribute__((noinline)) static bool walk_by_epilogue(struct walk *walk, const ucontext_t *context)
{
    struct cursor *cursor = &walk->cursor;

    start_cursor(cursor, context);
    if (enter_object(walk, cursor->value[REGISTER_PC])
        && epilogue_step(cursor, walk->object.code_start, walk->object.code_end)
        && walk_on(walk) == PROGRESS_END)
        return true;
    walk->depth = 1;
    return false;
}

static enum progress walk_from(struct walk *walk, const ucontext_t *context)
{
    enum progress progress;

    start_cursor(&walk->cursor, context);
    walk->depth = walk->certain_depth = 0;
    progress = walk_on(walk);
    if (progress == PROGRESS_CUT && walk->certain_depth)
        walk->depth = walk->certain_depth;
    return walk->depth == 1 && walk_by_epilogue(walk, context) ? PROGRESS_END : progress;
}

unsigned walker_walk(const ucontext_t *context, module_index_f module_index,
                     const struct jit_hints *hints, uint64_t frames[WALK_FRAMES_MAX],
                     struct frame_position positions[WALK_FRAMES_MAX])
{
    struct walk walk;
    enum progress progress;

    walk.cursor.memory = MEMORY_UNKNOWN;
    walk.cursor.wanted_unknown = false;
    walk.module_index = module_index;
    walk.cached = changes_under_way == 0;
    walk.era = era;
    walk.thorough = false;
    for (size_t i = 0; i < CHECKED_MODULES; i++)
        walk.checked[i] = 0;
    walk.frames = frames;
    walk.positions = positions;
    walk.hints = hints;
    walk.generated_page = UINTPTR_MAX;
    walk.object.code_start = walk.object.code_end = 0;
    progress = walk_from(&walk, context);
    if (progress == PROGRESS_CUT && walk.cursor.wanted_unknown) {
        walk.cached = false;
        walk.thorough = true;
        progress = walk_from(&walk, context);
    }
    if (progress != PROGRESS_END)
        frames[walk.depth++] = frame_mark(FRAME_CUT);
    return walk.depth;
}
