#include "sampler/unwind/cfi.h"

#include <dwarf.h>

#define REMEMBERED_MAX 4
#define OPCODE_BITS 0xc0

/* On Arm the return address is signed from here on, or no longer. Every one is stripped anyway. */
#define CFA_NEGATE_SIGNED 0x2d

struct interpreter {
    const struct fde *fde;
    struct reader code;
    uintptr_t location;
    struct rules *rules;
    struct rules initial;
    struct rules remembered[REMEMBERED_MAX];
    unsigned remembered_count;
};

static int32_t narrow(struct interpreter *state, uint64_t value)
{
    if ((int64_t)value < INT32_MIN || (int64_t)value > INT32_MAX)
        state->code.failed = true;
    return (int32_t)value;
}

/* Rules for vector registers are of no use to us. */
static void set_rule(struct interpreter *state, uint64_t number, uint8_t kind, uint64_t value)
{
    if (number < REGISTER_COUNT) {
        state->rules->kind[number] = kind;
        state->rules->value[number] = narrow(state, value);
    }
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
    if (number < REGISTER_COUNT)
        set_rule(state, number, state->initial.kind[number], state->initial.value[number]);
}

static uint64_t pass_expression(struct interpreter *state)
{
    uint64_t distance = (uintptr_t)state->code.at - (uintptr_t)state->fde->program.at;

    reader_skip(&state->code, read_uleb(&state->code));
    return distance;
}

static void run_register_instruction(struct interpreter *state, uint8_t opcode)
{
    struct reader *code = &state->code;
    uint64_t factor = state->fde->data_factor;
    uint64_t number = read_uleb(code);

    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(state, number, RULE_AT_OFFSET,
                 read_leb128(code, opcode == DW_CFA_offset_extended_sf) * factor);
        break;
    case DW_CFA_GNU_negative_offset_extended:
        set_rule(state, number, RULE_AT_OFFSET, -read_uleb(code) * factor);
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_rule(state, number, RULE_IS_OFFSET,
                 read_leb128(code, opcode == DW_CFA_val_offset_sf) * factor);
        break;
    case DW_CFA_restore_extended:
        restore_rule(state, number);
        break;
    case DW_CFA_undefined:
        set_rule(state, number, RULE_UNDEFINED, 0);
        break;
    case DW_CFA_same_value:
        set_rule(state, number, RULE_UNCHANGED, 0);
        break;
    case DW_CFA_register:
        set_rule(state, number, RULE_IN_REGISTER, read_uleb(code));
        break;
    case DW_CFA_expression:
        set_rule(state, number, RULE_AT_EXPRESSION, pass_expression(state));
        break;
    case DW_CFA_val_expression:
        set_rule(state, number, RULE_IS_EXPRESSION, pass_expression(state));
        break;
    default:
        code->failed = true;
    }
}

static void run_cfa_instruction(struct interpreter *state, uint8_t opcode)
{
    struct reader *code = &state->code;
    struct rules *rules = state->rules;

    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf
        || opcode == DW_CFA_def_cfa_register) {
        uint64_t number = read_uleb(code);

        code->failed |= number >= REGISTER_COUNT;
        rules->cfa_register = (uint8_t)number;
    } else if (opcode != DW_CFA_def_cfa_expression && rules->cfa_register == CFA_BY_EXPRESSION) {
        code->failed = true;
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        rules->cfa_value = narrow(state, read_uleb(code));
    if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
        rules->cfa_value = narrow(state, read_sleb(code) * state->fde->data_factor);
    if (opcode == DW_CFA_def_cfa_expression) {
        rules->cfa_register = CFA_BY_EXPRESSION;
        rules->cfa_value = narrow(state, pass_expression(state));
    }
}

static void run_extended_instruction(struct interpreter *state, uint8_t opcode)
{
    struct reader *code = &state->code;

    switch (opcode) {
    case DW_CFA_nop:
        break;
    case DW_CFA_set_loc:
        state->location = eh_frame_read_pointer(code, state->fde->pointer_encoding);
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        state->location +=
            read_unsigned(code, 1U << (opcode - DW_CFA_advance_loc1)) * state->fde->code_factor;
        break;
    case DW_CFA_remember_state:
        code->failed |= state->remembered_count == REMEMBERED_MAX;
        if (!code->failed)
            state->remembered[state->remembered_count++] = *state->rules;
        break;
    case DW_CFA_restore_state:
        code->failed |= state->remembered_count == 0;
        if (!code->failed)
            *state->rules = state->remembered[--state->remembered_count];
        break;
    case CFA_NEGATE_SIGNED:
        code->failed |= !MACHINE_HAS_LINK_REGISTER;
        break;
    case DW_CFA_GNU_args_size:
        read_uleb(code);
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_def_cfa_expression:
        run_cfa_instruction(state, opcode);
        break;
    default:
        run_register_instruction(state, opcode);
    }
}

/* Stops once the location has passed `pc`. */
static bool run_program(struct interpreter *state, struct reader code, uintptr_t pc,
                        struct row *row)
{
    state->code = code;
    while (state->code.at < state->code.end && !state->code.failed && state->location <= pc) {
        uint8_t opcode = *state->code.at++;
        uint8_t operand = opcode & ~OPCODE_BITS;

        if ((opcode & OPCODE_BITS) == DW_CFA_advance_loc)
            state->location += operand * state->fde->code_factor;
        else if ((opcode & OPCODE_BITS) == DW_CFA_offset)
            set_rule(state, operand, RULE_AT_OFFSET,
                     read_uleb(&state->code) * state->fde->data_factor);
        else if ((opcode & OPCODE_BITS) == DW_CFA_restore)
            restore_rule(state, operand);
        else
            run_extended_instruction(state, opcode);
        if (state->location <= pc)
            row->start = state->location;
        else
            row->end = state->location;
    }
    return !state->code.failed;
}

bool cfi_find_row(const struct fde *fde, uintptr_t pc, struct row *row)
{
    struct interpreter state;

    *row = (struct row){.start = fde->start, .end = fde->end};
    state.fde = fde;
    state.location = fde->start;
    state.rules = &row->rules;
    state.initial = row->rules;
    state.remembered_count = 0;
    if (!run_program(&state, fde->common_program, pc, row))
        return false;
    state.initial = row->rules;
    return run_program(&state, fde->program, pc, row);
}

struct reader cfi_expression(const struct fde *fde, int32_t value)
{
    uintptr_t address = (uintptr_t)fde->program.at + (uintptr_t)(intptr_t)value;
    bool in_common = address >= (uintptr_t)fde->common_program.at
                     && address < (uintptr_t)fde->common_program.end;
    struct reader code = in_common ? fde->common_program : fde->program;

    reader_skip(&code, address - (uintptr_t)code.at);
    return reader_split(&code, read_uleb(&code));
}
