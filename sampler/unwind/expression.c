#include "sampler/unwind/expression.h"

#include <dwarf.h>

#define STACK_MAX 12

struct evaluator {
    struct reader code;
    struct cursor *cursor;
    uintptr_t stack[STACK_MAX];
    unsigned depth;
};

static void push(struct evaluator *state, uintptr_t value)
{
    if (state->depth == STACK_MAX)
        state->code.failed = true;
    else
        state->stack[state->depth++] = value;
}

static uintptr_t peek(struct evaluator *state, unsigned below_top)
{
    if (below_top < state->depth)
        return state->stack[state->depth - 1 - below_top];
    state->code.failed = true;
    return 0;
}

static uintptr_t pop(struct evaluator *state)
{
    uintptr_t top = peek(state, 0);

    state->depth -= state->depth > 0;
    return top;
}

static void push_register(struct evaluator *state, uint64_t number)
{
    uintptr_t value = 0;

    if (!cursor_read_register(state->cursor, number, &value))
        state->code.failed = true;
    push(state, value + read_sleb(&state->code));
}

static uintptr_t combine(struct evaluator *state, uint8_t opcode)
{
    uintptr_t right = pop(state);
    uintptr_t left = pop(state);

    switch (opcode) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_ge:
        return (intptr_t)left >= (intptr_t)right;
    case DW_OP_gt:
        return (intptr_t)left > (intptr_t)right;
    case DW_OP_le:
        return (intptr_t)left <= (intptr_t)right;
    case DW_OP_lt:
        return (intptr_t)left < (intptr_t)right;
    default:
        state->code.failed = true;
        return 0;
    }
}

static void run_operation(struct evaluator *state, uint8_t opcode)
{
    struct reader *code = &state->code;
    uintptr_t word = 0;

    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) {
        push(state, opcode - DW_OP_lit0);
    } else if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) {
        push_register(state, opcode - DW_OP_breg0);
    } else if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
        unsigned size = 1U << (opcode - DW_OP_const1u) / 2;

        push(state, opcode & 1 ? read_signed(code, size) : read_unsigned(code, size));
    } else if (opcode == DW_OP_constu || opcode == DW_OP_consts) {
        push(state, read_leb128(code, opcode == DW_OP_consts));
    } else if (opcode == DW_OP_bregx) {
        push_register(state, read_uleb(code));
    } else if (opcode == DW_OP_plus_uconst) {
        word = pop(state);
        push(state, word + read_uleb(code));
    } else if (opcode == DW_OP_deref) {
        if (!memory_read_word(&state->cursor->memory, pop(state), &word))
            code->failed = true;
        push(state, word);
    } else if (opcode == DW_OP_dup || opcode == DW_OP_over) {
        push(state, peek(state, opcode == DW_OP_over));
    } else if (opcode == DW_OP_drop) {
        pop(state);
    } else if (opcode != DW_OP_nop) {
        push(state, combine(state, opcode));
    }
}

bool expression_evaluate(struct reader code, struct cursor *cursor, uintptr_t first,
                         uintptr_t *result)
{
    struct evaluator state = {.code = code, .cursor = cursor, .stack = {first}, .depth = 1};

    while (state.code.at < state.code.end && !state.code.failed)
        run_operation(&state, *state.code.at++);
    *result = pop(&state);
    return !state.code.failed;
}
