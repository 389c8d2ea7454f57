#include "sampler/unwind/epilogue.h"

#include "sampler/arch/instruction.h"

#define INSTRUCTIONS_MAX 4096
#define STORES_MAX 12             /* a prologue's come first, and only they matter */
#define FRAME_BYTES_MAX (1 << 20) /* further off is another stack, as in a switch of contexts */
#define TRACKED (REGISTERS_PRESERVED | 1U << REGISTER_SP)

/* A word that the code has yet to write. */
struct pending_store {
    uintptr_t address;
    uintptr_t value;
    bool known;
};

struct dry_run {
    struct cursor *cursor;
    struct memory code;
    struct pending_store stores[STORES_MAX];
    unsigned store_count;
    uint32_t dice; /* 0 until the path has gone backwards */
};

static bool is_known(const struct cursor *cursor, unsigned number)
{
    return cursor->known >> number & 1;
}

static void set_register(struct cursor *cursor, unsigned number, uintptr_t value, bool known)
{
    cursor->value[number] = value;
    cursor->known &= ~REGISTER_BIT(number);
    cursor->known |= (uint32_t)known << number & TRACKED;
}

/* Returns `store_count` if there is none. */
static unsigned find_store(const struct dry_run *run, uintptr_t address)
{
    unsigned i = 0;

    while (i < run->store_count && run->stores[i].address != address)
        i++;
    return i;
}

static void store(struct dry_run *run, uintptr_t address, unsigned source)
{
    unsigned i = find_store(run, address);

    if (i == STORES_MAX)
        return;
    run->store_count += i == run->store_count;
    run->stores[i] =
        (struct pending_store){address, run->cursor->value[source], is_known(run->cursor, source)};
}

static bool fetch(struct dry_run *run, uintptr_t address, uintptr_t *value)
{
    unsigned i = find_store(run, address);

    if (i == run->store_count)
        return memory_read_word(&run->cursor->memory, address, value);
    *value = run->stores[i].value;
    return run->stores[i].known;
}

static void load(struct dry_run *run, uintptr_t address, unsigned target)
{
    uintptr_t value = 0;
    bool known = (TRACKED >> target & 1) && fetch(run, address, &value);

    set_register(run->cursor, target, value, known);
}

static void pop(struct dry_run *run, unsigned target)
{
    run->cursor->value[REGISTER_SP] += sizeof(uintptr_t);
    load(run, run->cursor->value[REGISTER_SP] - sizeof(uintptr_t), target);
}

/* Every path leads to the same caller. Going forwards is mostly the shortest, but may go round a
 * loop for ever, so after one jump back the choice is left to chance. */
static bool takes_branch(struct dry_run *run, uintptr_t distance)
{
    if (!run->dice)
        return (intptr_t)distance > 0;
    run->dice = run->dice * 1664525 + 1013904223;
    return (intptr_t)distance > 0 ? run->dice >> 31 : run->dice >> 29 == 0;
}

static void carry_out(struct dry_run *run, const struct instruction *next)
{
    struct cursor *cursor = run->cursor;
    uintptr_t *value = cursor->value;

    switch (next->effect) {
    case EFFECT_CHANGE:
        set_register(cursor, next->target, 0, false);
        break;
    case EFFECT_COPY:
        set_register(cursor, next->target, value[next->source] + next->amount,
                     is_known(cursor, next->source));
        break;
    case EFFECT_MASK:
        value[next->target] &= next->amount;
        break;
    case EFFECT_LOAD:
        load(run, value[REGISTER_SP] + next->amount, next->target);
        if (next->is_pair)
            load(run, value[REGISTER_SP] + next->amount + sizeof(uintptr_t), next->second);
        break;
    case EFFECT_STORE:
        store(run, value[REGISTER_SP] + next->amount, next->source);
        if (next->is_pair)
            store(run, value[REGISTER_SP] + next->amount + sizeof(uintptr_t), next->second);
        break;
    case EFFECT_PUSH:
        store(run, value[REGISTER_SP] - sizeof(uintptr_t), next->source);
        value[REGISTER_SP] -= sizeof(uintptr_t);
        break;
    case EFFECT_LEAVE:
        set_register(cursor, REGISTER_SP, value[REGISTER_FP], is_known(cursor, REGISTER_FP));
        pop(run, REGISTER_FP);
        break;
    case EFFECT_POP:
        pop(run, next->target);
        break;
    case EFFECT_JUMP:
        value[REGISTER_PC] += next->amount;
        run->dice += (intptr_t)next->amount < 0;
        break;
    case EFFECT_BRANCH:
        value[REGISTER_PC] += takes_branch(run, next->amount) ? next->amount : 0;
        break;
    default:
        break;
    }
    value[REGISTER_SP] += next->sp_change;
}

__attribute__((no_sanitize("address"))) static bool
read_code(struct dry_run *run, uintptr_t address, uint8_t *code, size_t size)
{
    struct memory *memory = &run->cursor->memory;

    if (memory->read_foreign)
        return memory->read_foreign(memory, address, code, size);
    if (!memory_is_readable(&run->code, address, size))
        return false;
    for (size_t i = 0; i < size; i++)
        code[i] = ((const volatile uint8_t *)address)[i];
    return true;
}

static bool run_to_return(struct dry_run *run, uintptr_t code_start, uintptr_t code_end)
{
    uintptr_t *pc = &run->cursor->value[REGISTER_PC];

    for (unsigned count = 0; count < INSTRUCTIONS_MAX; count++) {
        uint8_t code[INSTRUCTION_BYTES_MAX];
        struct instruction next;

        if (*pc < code_start || *pc >= code_end || !is_known(run->cursor, REGISTER_SP)
            || !read_code(run, *pc, code, sizeof code) || !instruction_decode(code, &next))
            return false;
        if (next.effect == EFFECT_RETURN)
            return true;
        *pc += next.length;
        carry_out(run, &next);
    }
    return false;
}

static bool take_return(struct dry_run *run)
{
    uintptr_t *value = run->cursor->value;

    if (MACHINE_HAS_LINK_REGISTER)
        return is_known(run->cursor, REGISTER_RETURN);
    value[REGISTER_SP] += sizeof(uintptr_t);
    return fetch(run, value[REGISTER_SP] - sizeof(uintptr_t), &value[REGISTER_RETURN]);
}

bool epilogue_step(struct cursor *cursor, uintptr_t code_start, uintptr_t code_end)
{
    struct dry_run run = {.cursor = cursor, .code = MEMORY_UNKNOWN};
    uintptr_t *value = cursor->value;
    uintptr_t sp = value[REGISTER_SP];
    uint8_t call[CALL_BYTES_MAX];

    cursor->known &= TRACKED;
    if (!run_to_return(&run, code_start, code_end) || value[REGISTER_SP] - sp > FRAME_BYTES_MAX
        || !take_return(&run))
        return false;
    cursor_return(cursor);
    cursor->interrupted = false;
    return read_code(&run, value[REGISTER_PC] - sizeof call, call, sizeof call)
           && machine_follows_call(call);
}
