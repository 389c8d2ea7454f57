#include "sampler/collector/outside/link_register.h"

#include "common/base/bounds.h"

#define FRAME_BYTES_MAX (16 * KIB)
#define FUNCTION_BYTES_MAX (16 * KIB)
#define CANDIDATES_MAX 8 /* earlier calls leave return addresses among the caller's variables */

struct search {
    struct unwind_tables *tables;
    struct remote *remote;
    struct cursor *cursor;
    uintptr_t blocked_function;
    uintptr_t callers_sp;
    uintptr_t caller;   /* the candidate, */
    uintptr_t saved_at; /* and where it would have saved its own return address */
};

/* What the direct call before that address leads to, through a stub too; or 0. */
static uintptr_t find_callee(struct remote *remote, uintptr_t return_address)
{
    uint8_t call[CALL_BYTES_MAX];
    uint8_t stub[STUB_BYTES_MAX];
    uintptr_t callee;
    uintptr_t slot;

    if (!remote_known_image(remote, return_address)
        || !remote_read(remote, return_address - sizeof call, call, sizeof call))
        return 0;
    callee = machine_direct_call(call, return_address);
    if (!callee || !remote_read(remote, callee, stub, sizeof stub))
        return 0;
    slot = machine_stub_slot(stub, callee);
    return !slot || remote_read(remote, slot, &callee, sizeof callee) ? callee : 0;
}

/* The first word from `start` on that returns from a call of the function; or 0. */
static uintptr_t find_return_from(struct remote *remote, uintptr_t function, uintptr_t start)
{
    uintptr_t word;

    for (uintptr_t at = start; at < start + FRAME_BYTES_MAX; at += sizeof word) {
        if (!remote_read(remote, at, &word, sizeof word))
            break;
        if (find_callee(remote, machine_return_address(word)) == function)
            return at;
    }
    return 0;
}

/* The rules of a frame with a pointer do not tell its size. So a word that returns from the
 * function may be another call's. It is an outer one's if a frame between points to it. It may be
 * an earlier, deeper one's, left among the function's variables, if there is another such word
 * above. */
static bool is_innermost_return(struct remote *remote, uintptr_t function, uintptr_t sp,
                                uintptr_t at)
{
    uintptr_t frame = at - sizeof at;
    uintptr_t word;

    for (; sp < frame; sp += sizeof word) {
        if (!remote_read(remote, sp, &word, sizeof word) || word == frame)
            return false;
    }
    return !find_return_from(remote, function, at + sizeof at);
}

static bool find_rules(const struct search *search, uintptr_t pc, struct fde *fde, struct row *row)
{
    const struct image *image = remote_find(search->remote, pc);

    return image && unwind_tables_find(search->tables, search->remote, image, pc, fde, row);
}

static bool try_call(const struct search *search, uintptr_t return_address)
{
    const struct rules *rules;
    uintptr_t frame_base;
    struct fde fde;
    struct row row;

    if (find_callee(search->remote, return_address) != search->blocked_function
        || !find_rules(search, return_address - 1, &fde, &row))
        return false;
    rules = &row.rules;
    if (rules->kind[REGISTER_RETURN] != RULE_AT_OFFSET)
        return false;
    frame_base =
        search->saved_at - (uintptr_t)((intptr_t)rules->value[REGISTER_RETURN] + rules->cfa_value);
    if (rules->cfa_register == REGISTER_FP
        && is_innermost_return(search->remote, search->caller, search->callers_sp,
                               search->saved_at))
        cursor_set_register(search->cursor, REGISTER_FP, frame_base);
    else if (rules->cfa_register != REGISTER_SP || frame_base != search->callers_sp)
        return false;
    cursor_set_register(search->cursor, REGISTER_RETURN, return_address);
    return true;
}

static bool try_caller(const struct search *search)
{
    struct fde fde;
    struct row row;
    size_t size;

    if (!find_rules(search, search->caller, &fde, &row))
        return false;
    size = lesser(fde.end - fde.start, FUNCTION_BYTES_MAX);
    for (size_t offset = CALL_BYTES_MAX; offset <= size; offset += CALL_BYTES_MAX) {
        if (try_call(search, search->caller + offset))
            return true;
    }
    return false;
}

bool link_register_recover(struct unwind_tables *tables, struct remote *remote,
                           struct cursor *cursor, uintptr_t function, const struct rules *rules)
{
    uintptr_t sp = cursor->value[REGISTER_SP] + (uintptr_t)(intptr_t)rules->cfa_value;
    struct search search = {tables, remote, cursor, function, .callers_sp = sp};
    unsigned candidates = 0;
    uintptr_t word;

    if (rules->cfa_register != REGISTER_SP)
        return false;
    for (uintptr_t at = sp; at < sp + FRAME_BYTES_MAX && candidates < CANDIDATES_MAX;
         at += sizeof word) {
        if (!remote_read(remote, at, &word, sizeof word))
            return false;
        search.caller = find_callee(remote, machine_return_address(word));
        search.saved_at = at;
        if (search.caller && try_caller(&search))
            return true;
        candidates += search.caller != 0;
    }
    return false;
}

bool link_register_find_frame(struct remote *remote, struct cursor *cursor, uintptr_t function)
{
    uintptr_t at = find_return_from(remote, function, cursor->value[REGISTER_SP]);

    if (!at || !is_innermost_return(remote, function, cursor->value[REGISTER_SP], at))
        return false;
    cursor_set_register(cursor, REGISTER_FP, at - sizeof at);
    return true;
}
