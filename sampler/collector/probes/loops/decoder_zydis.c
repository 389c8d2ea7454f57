#include <Zydis/Zydis.h>
#include <string.h>

#include "common/base/bounds.h"
#include "common/base/text.h"
#include "sampler/collector/probes/loops/decoder.h"

#define GENERAL_REGISTERS 16
#define CASES_MAX 4096
#define CALLER_SAVED 0x0fc7 /* all but rbx, rsp, rbp and r12 to r15 */

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t address;
};

/* Compilers write a switch as a check of the bound, a load from a table and a jump. */
struct switch_signs {
    uint64_t address_in[GENERAL_REGISTERS]; /* the last that each register was given */
    uint64_t compared;                      /* the last constant, plus one */
    uint64_t cases;
    uint64_t table;
    bool relative;
};

bool decoder_is_built(void)
{
    return true;
}

/* -1 for any other register. */
static int general_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? (int)(whole - ZYDIS_REGISTER_RAX)
               : -1;
}

static uint16_t general_bit(ZydisRegister name)
{
    int number = general_number(name);

    return number < 0 || name == ZYDIS_REGISTER_RSP ? 0 : (uint16_t)(1U << number);
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

/* NULL if it has none in its text. */
static const ZydisDecodedOperand *memory_operand(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &decoded->operands[i];
    }
    return NULL;
}

/* The widest of its vector registers, or 0. */
static unsigned vector_bits(const struct decoded *decoded)
{
    unsigned bits = 0;

    for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER
            && operand->reg.value >= ZYDIS_REGISTER_XMM0
            && operand->reg.value <= ZYDIS_REGISTER_ZMM31)
            bits = greater(bits,
                           ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));
    }
    return bits;
}

static bool starts_with_any(const char *name, const char *const stems[])
{
    while (*stems && !text_starts_with(name, *stems))
        stems++;
    return *stems != NULL;
}

/* Scalar code uses vector registers too, and moves and masks them whole. So the name decides. */
static ProfileLoops__Work work_of(const struct decoded *decoded, unsigned bits)
{
    static const char *const arithmetic[] = {"add",  "sub", "mul",   "div",      "sqrt", "rsqrt",
                                             "rcp",  "min", "max",   "fm",       "fnm",  "hadd",
                                             "hsub", "dp",  "round", "rndscale", NULL};
    static const char *const x87[] = {"fadd", "fsub", "fmul", "fdiv", "fsqrt", NULL};
    static const char *const by_element[] = {"pxor", "pextr", "pinsr", NULL};
    const char *name = ZydisMnemonicGetString(decoded->instruction.mnemonic);
    const ZydisDecodedOperand *memory = memory_operand(decoded);
    unsigned width = bits / 256; /* 0, 1 or 2 */

    if (bits == 0)
        return starts_with_any(name, x87) ? PROFILE_LOOPS__WORK__FLOAT_SCALAR
                                          : PROFILE_LOOPS__WORK__PLAIN;
    name += name[0] == 'v';
    if (starts_with_any(name, arithmetic))
        return name[strlen(name) - 2] == 's' ? PROFILE_LOOPS__WORK__FLOAT_SCALAR
                                             : PROFILE_LOOPS__WORK__FLOAT_128 + width;
    if ((name[0] == 'p' && !starts_with_any(name, by_element))
        || (text_starts_with(name, "mov") && memory && memory->size >= 128
            && memory->mem.base != ZYDIS_REGISTER_RSP))
        return PROFILE_LOOPS__WORK__OTHER_128 + width;
    return PROFILE_LOOPS__WORK__PLAIN;
}

static void read_work(const struct decoded *decoded, struct machine_operation *operation)
{
    const ZydisDecodedOperand *memory = memory_operand(decoded);
    unsigned bits = vector_bits(decoded);
    bool computes = bits > 0 || decoded->instruction.meta.isa_ext == ZYDIS_ISA_EXT_X87;

    operation->work = computes ? work_of(decoded, bits) : PROFILE_LOOPS__WORK__PLAIN;
    operation->is_avx =
        bits > 0 && decoded->instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    if (!memory)
        return;
    operation->in_frame = memory->mem.base == ZYDIS_REGISTER_RBP && memory->mem.disp.value < 0;
    operation->on_array =
        computes
        && (memory->mem.index != ZYDIS_REGISTER_NONE
            || (general_bit(memory->mem.base) && memory->mem.base != ZYDIS_REGISTER_RBP));
}

static void read_registers(const struct decoded *decoded, struct machine_operation *operation)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;

    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER
            && operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            operation->writes |= general_bit(operands[i].reg.value);
    }
    if (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB
        || mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC)
        operation->steps = operation->writes;
    if (mnemonic == ZYDIS_MNEMONIC_CALL)
        operation->writes = CALLER_SAVED;
    operation->sets_frame = mnemonic == ZYDIS_MNEMONIC_MOV
                            && is_register(&operands[0], ZYDIS_REGISTER_RBP)
                            && is_register(&operands[1], ZYDIS_REGISTER_RSP);
}

/* 0 if the operand gives none. */
static uint64_t absolute_address(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    ZyanU64 address;

    return ZYAN_SUCCESS(
               ZydisCalcAbsoluteAddress(&decoded->instruction, operand, decoded->address, &address))
               ? address
               : 0;
}

static void watch_for_table(const struct decoded *decoded, struct switch_signs *signs)
{
    const ZydisDecodedOperand *memory = memory_operand(decoded);
    int base = memory ? general_number(memory->mem.base) : -1;

    if (!memory || memory->mem.index == ZYDIS_REGISTER_NONE)
        return;
    if (memory->mem.scale == 8 && memory->mem.base == ZYDIS_REGISTER_NONE) {
        signs->table = (uint64_t)memory->mem.disp.value;
        signs->relative = false;
    } else if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_MOVSXD && base >= 0) {
        signs->table = signs->address_in[base];
        signs->relative = true;
    }
}

static void watch_for_switch(const struct decoded *decoded, struct switch_signs *signs)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;

    if (mnemonic == ZYDIS_MNEMONIC_LEA && operands[1].mem.base == ZYDIS_REGISTER_RIP) {
        signs->table = absolute_address(decoded, &operands[1]);
        signs->relative = true;
        signs->address_in[general_number(operands[0].reg.value)] = signs->table;
    } else if (mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_SUB) {
        signs->compared =
            operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operands[1].imm.value.u + 1 : 0;
    } else if (decoded->instruction.meta.category == ZYDIS_CATEGORY_COND_BR) {
        signs->cases = mnemonic == ZYDIS_MNEMONIC_JNBE ? signs->compared : 0;
        signs->table = 0;
    } else {
        watch_for_table(decoded, signs);
    }
}

static void read_jump(struct switch_signs *signs, struct machine_operation *operation)
{
    operation->flow = operation->target ? FLOW_JUMP : FLOW_END;
    if (!operation->target && signs->table && signs->cases > 0 && signs->cases <= CASES_MAX) {
        operation->flow = FLOW_SWITCH;
        operation->target = signs->table;
        operation->cases = (uint16_t)signs->cases;
        operation->relative_cases = signs->relative;
    }
    signs->cases = 0;
}

static void read_flow(const struct decoded *decoded, struct switch_signs *signs,
                      struct machine_operation *operation)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    ZydisInstructionCategory category = instruction->meta.category;

    if (instruction->operand_count_visible > 0
        && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        operation->target = absolute_address(decoded, &decoded->operands[0]);
    watch_for_switch(decoded, signs);
    if (category == ZYDIS_CATEGORY_CALL)
        operation->flow = FLOW_CALL;
    else if (category == ZYDIS_CATEGORY_COND_BR)
        operation->flow = FLOW_BRANCH;
    else if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP)
        read_jump(signs, operation);
    else if (category == ZYDIS_CATEGORY_RET || instruction->mnemonic == ZYDIS_MNEMONIC_UD2
             || instruction->mnemonic == ZYDIS_MNEMONIC_HLT
             || instruction->mnemonic == ZYDIS_MNEMONIC_INT3)
        operation->flow = FLOW_END;
    operation->is_padding = instruction->mnemonic == ZYDIS_MNEMONIC_NOP && instruction->length > 1;
}

int decoder_list(const struct machine_code *code, operation_list *operations)
{
    struct switch_signs signs = {0};
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t offset = 0; offset < code->size;) {
        struct machine_operation operation = {.offset = (uint32_t)offset};
        struct decoded decoded;

        decoded.address = code->address + offset;
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes + offset,
                                                 code->size - offset, &decoded.instruction,
                                                 decoded.operands)))
            return -1;
        read_flow(&decoded, &signs, &operation);
        read_registers(&decoded, &operation);
        read_work(&decoded, &operation);
        if (vector_push(operations, operation) < 0)
            return -1;
        offset += decoded.instruction.length;
    }
    return 0;
}

bool decoder_reaches(const struct machine_code *code, size_t offset)
{
    ZydisDecodedInstruction instruction;
    ZydisDecoder decoder;
    size_t at = 0;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    while (at < offset
           && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code->bytes + at,
                                                         code->size - at, &instruction)))
        at += instruction.length;
    return at == offset;
}
