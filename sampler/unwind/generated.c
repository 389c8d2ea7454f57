#include "sampler/unwind/generated.h"

#include "sampler/unwind/epilogue.h"

#define WORD sizeof(uintptr_t)
#define FRAME_BYTES_MAX (1 << 20)
#define STUB_BYTES 256 /* of a routine that pushes registers and sets up no frame */
#define STUB_WORDS 8
#define OPENING_CALL_BYTES 16 /* from a function's start */

/* In words below the frame pointer of HotSpot's interpreter. */
#define INTERPRETER_LAST_SP 2 /* not 0 while it calls */
#define INTERPRETER_METHOD 3

__attribute__((no_sanitize("address"))) static bool read_code(uintptr_t address,
                                                              uint8_t code[CALL_BYTES_MAX])
{
    struct memory memory = MEMORY_UNKNOWN;

    if (!memory_is_readable(&memory, address, CALL_BYTES_MAX))
        return false;
    for (size_t i = 0; i < CALL_BYTES_MAX; i++)
        code[i] = ((const volatile uint8_t *)address)[i];
    return true;
}

/* The interpreter pushes its return addresses by hand. */
static bool may_be_return_address(const struct jit_hints *hints, uintptr_t word)
{
    uint8_t code[CALL_BYTES_MAX];

    return address_range_holds(hints->interpreter, word)
           || (word > MEMORY_PAGE && read_code(word - sizeof code, code)
               && machine_follows_call(code));
}

static bool read_frame_pointer(struct cursor *cursor, uintptr_t *fp)
{
    return cursor_read_register(cursor, REGISTER_FP, fp)
           && *fp - cursor->value[REGISTER_SP] < FRAME_BYTES_MAX;
}

/* Between two methods the frame pointer is the caller's, or no frame's at all. */
static bool find_interpreted_method(struct cursor *cursor, uintptr_t *method)
{
    uintptr_t last_sp = 0;
    uintptr_t fp;

    if (!read_frame_pointer(cursor, &fp)
        || fp - INTERPRETER_METHOD * WORD < cursor->value[REGISTER_SP])
        return false;
    if (cursor->interrupted
        && (!memory_read_word(&cursor->memory, fp - INTERPRETER_LAST_SP * WORD, &last_sp)
            || last_sp != 0))
        return false;
    return memory_read_word(&cursor->memory, fp - INTERPRETER_METHOD * WORD, method);
}

uint64_t generated_frame(struct cursor *cursor, const struct jit_hints *hints)
{
    uintptr_t pc = cursor->value[REGISTER_PC];
    uint32_t tag = jit_era_tag(hints->era);
    uintptr_t method;

    if (address_range_holds(hints->interpreter, pc) && find_interpreted_method(cursor, &method))
        return frame_make((uint32_t)FRAME_JAVA_METHOD << FRAME_INDEX_BITS | tag, method);
    if (cursor->interrupted || hints->keeps_frame_pointers || may_be_return_address(hints, pc))
        return frame_make(MODULE_NO_FILE | tag, pc - !cursor->interrupted);
    return 0;
}

/* The caller's PC and FP are in place. */
static void enter_caller(struct cursor *cursor, uintptr_t return_at)
{
    cursor->value[REGISTER_SP] = return_at + WORD;
    cursor->known = 1U << REGISTER_FP | 1U << REGISTER_SP | 1U << REGISTER_PC;
    cursor->interrupted = false;
}

static bool step_by_frame_pointer(struct cursor *cursor)
{
    uintptr_t *value = cursor->value;
    uintptr_t fp;

    if (!read_frame_pointer(cursor, &fp)
        || !memory_read_word(&cursor->memory, fp, &value[REGISTER_FP])
        || !memory_read_word(&cursor->memory, fp + WORD, &value[REGISTER_PC]))
        return false;
    enter_caller(cursor, fp + WORD);
    return true;
}

/* Whether the word is the return address of a short routine that holds `pc`. */
static bool returns_from_near(uintptr_t word, uintptr_t pc)
{
    uint8_t code[CALL_BYTES_MAX];

    return word > MEMORY_PAGE && read_code(word - sizeof code, code)
           && pc - machine_direct_call(code, word) < STUB_BYTES;
}

/* Code that has yet to set up its frame, has taken it down, or needs none, has at the top of the
 * stack its return address or the frame pointer that it has just pushed. Only short stubs push
 * more. A frame may also hold old return addresses, so this may say yes in vain. */
static bool may_lack_frame(struct cursor *cursor, const struct jit_hints *hints)
{
    const uintptr_t *value = cursor->value;
    uintptr_t at = value[REGISTER_SP];
    /* All but V8 keep the stack aligned, so that a call leaves it one word off. */
    bool may_be_at_entry = hints->builtins.end != 0 || at % (2 * WORD) != 0;
    uintptr_t word;

    if (!memory_read_word(&cursor->memory, at, &word) || word == value[REGISTER_FP]
        || (may_be_at_entry && may_be_return_address(hints, word)))
        return true;
    for (int i = 0; i < STUB_WORDS && at != value[REGISTER_FP]; i++, at += WORD) {
        if (!memory_read_word(&cursor->memory, at, &word)
            || returns_from_near(word, value[REGISTER_PC]))
            return true;
    }
    return false;
}

/* `ahead` is where a dry run of the code has stopped. If that is at a call, the function has its
 * frame by then, except that one of V8's may begin by calling a builtin to set it up. */
static bool step_by_coming_call(struct cursor *cursor, const struct cursor *ahead,
                                const struct jit_hints *hints)
{
    uintptr_t *value = cursor->value;
    uintptr_t fp = ahead->value[REGISTER_FP];
    uintptr_t return_at = fp + WORD;
    uint8_t code[CALL_BYTES_MAX];

    if (!(ahead->known >> REGISTER_FP & 1) || !read_code(ahead->value[REGISTER_PC], code)
        || !machine_is_call(code))
        return false;
    if (fp == value[REGISTER_FP])
        return ahead->value[REGISTER_PC] - value[REGISTER_PC] > OPENING_CALL_BYTES
               && step_by_frame_pointer(cursor);
    /* It is in its prologue, and the frame pointer is still the caller's. */
    if (return_at - value[REGISTER_SP] > WORD
        || !memory_read_word(&cursor->memory, return_at, &value[REGISTER_PC]))
        return false;
    enter_caller(cursor, return_at);
    return may_be_return_address(hints, value[REGISTER_PC]);
}

static bool step_out_of_interrupted(struct cursor *cursor, const struct jit_hints *hints)
{
    struct cursor ahead = *cursor;
    uintptr_t method;

    if (address_range_holds(hints->interpreter, cursor->value[REGISTER_PC]))
        return find_interpreted_method(cursor, &method) && step_by_frame_pointer(cursor);
    if (!may_lack_frame(cursor, hints))
        return step_by_frame_pointer(cursor);
    if (epilogue_step(&ahead, 0, UINTPTR_MAX)) {
        *cursor = ahead;
        return true;
    }
    return step_by_coming_call(cursor, &ahead, hints);
}

bool generated_step(struct cursor *cursor, const struct jit_hints *hints)
{
    if (!hints->keeps_frame_pointers)
        return false;
    return cursor->interrupted ? step_out_of_interrupted(cursor, hints)
                               : step_by_frame_pointer(cursor);
}
