/* A walk follows x29, x30 and the stack pointer, so only what writes to those needs care. The
 * patterns are those of the Arm manual's "A64 instruction set encoding". */
#include "sampler/arch/instruction.h"

#define FP 29
#define LINK 30
#define SP 31 /* as an operand of most instructions, this is the zero register */
#define LENGTH 4

#define POST_INDEXED 1
#define PRE_INDEXED 3

static uint32_t field(uint32_t word, unsigned lowest, unsigned width)
{
    return word >> lowest & ((1U << width) - 1);
}

static uintptr_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
    uintptr_t sign = 1UL << (width - 1);

    return (field(word, lowest, width) ^ sign) - sign;
}

static bool is_followed(unsigned number)
{
    return number == FP || number == LINK;
}

static bool change(struct instruction *instruction, unsigned target)
{
    instruction->effect = EFFECT_CHANGE;
    instruction->target = (uint8_t)target;
    return true;
}

static bool change_unless_zero(struct instruction *instruction, unsigned target)
{
    return target == SP || change(instruction, target);
}

static bool go(struct instruction *instruction, enum effect effect, uintptr_t words)
{
    instruction->effect = effect;
    instruction->amount = words * LENGTH - LENGTH;
    return true;
}

static bool decode_arithmetic(uint32_t word, struct instruction *instruction)
{
    uintptr_t amount = field(word, 10, 12) << (field(word, 22, 1) * 12);
    bool sets_flags = field(word, 29, 1);

    if (sets_flags)
        return change_unless_zero(instruction, field(word, 0, 5));
    change(instruction, field(word, 0, 5));
    if ((word & 0xbf800000) == 0x91000000) { /* add or sub of a constant */
        instruction->effect = EFFECT_COPY;
        instruction->source = (uint8_t)field(word, 5, 5);
        instruction->amount = field(word, 30, 1) ? -amount : amount;
    }
    return true;
}

/* A load or store of one register or two. */
struct transfer {
    unsigned first;
    unsigned second; /* SP if there is none */
    unsigned base;
    unsigned indexing;
    uintptr_t offset;
    bool loads;
    bool is_of_whole_registers; /* of 64 bits, at a constant offset */
};

static struct transfer read_pair(uint32_t word)
{
    bool is_vector = field(word, 26, 1);
    unsigned size = is_vector ? 4U << field(word, 30, 2) : 4U << field(word, 31, 1);

    return (struct transfer){.second = field(word, 10, 5),
                             .indexing = field(word, 23, 2),
                             .offset = signed_field(word, 15, 7) * size,
                             .loads = field(word, 22, 1),
                             .is_of_whole_registers = size == 8};
}

static struct transfer read_single(uint32_t word)
{
    struct transfer transfer = {.second = SP,
                                .loads = field(word, 22, 2) != 0,
                                .is_of_whole_registers = field(word, 30, 2) == 3};

    if (field(word, 24, 1)) {
        transfer.offset = field(word, 10, 12) << field(word, 30, 2);
    } else if (!field(word, 21, 1)) {
        transfer.offset = signed_field(word, 12, 9);
        transfer.indexing = field(word, 10, 2);
    } else { /* at a register's offset, or atomic */
        transfer.is_of_whole_registers = false;
        transfer.loads |= field(word, 10, 2) != 2;
    }
    return transfer;
}

static bool describe_transfer(uint32_t word, struct transfer transfer,
                              struct instruction *instruction)
{
    bool is_vector = field(word, 26, 1);

    transfer.first = field(word, 0, 5);
    transfer.base = field(word, 5, 5);
    if (transfer.indexing == POST_INDEXED || transfer.indexing == PRE_INDEXED) {
        if (is_followed(transfer.base))
            return false;
        instruction->sp_change = transfer.base == SP ? transfer.offset : 0;
    }
    if (is_vector || !(is_followed(transfer.first) || is_followed(transfer.second)))
        return true;
    if (transfer.base != SP || !transfer.is_of_whole_registers || transfer.first == SP)
        return !transfer.loads
               || (!is_followed(transfer.second) && change(instruction, transfer.first));
    instruction->effect = transfer.loads ? EFFECT_LOAD : EFFECT_STORE;
    instruction->target = instruction->source = (uint8_t)transfer.first;
    instruction->amount = transfer.indexing == POST_INDEXED ? 0 : transfer.offset;
    instruction->is_pair = transfer.second != SP;
    instruction->second = (uint8_t)transfer.second;
    return true;
}

static bool decode_transfer(uint32_t word, struct instruction *instruction)
{
    bool steps_base = (word & 0xbe800000) == 0x0c800000; /* ld1, st1 and their kin */

    if (field(word, 27, 3) == 5)
        return describe_transfer(word, read_pair(word), instruction);
    if (field(word, 27, 3) == 7)
        return describe_transfer(word, read_single(word), instruction);
    if (field(word, 26, 1))
        return !steps_base || field(word, 5, 5) < FP;
    return change_unless_zero(instruction, field(word, 0, 5));
}

/* Stubs leave by x16 or x17, for a function that returns in their place. */
static bool leaves_function(uint32_t word)
{
    return word == 0xd65f03c0                    /* ret */
           || (word & 0xfffffbff) == 0xd65f0bff  /* retaa, retab */
           || (word & 0xffffffdf) == 0xd61f0200; /* br x16, br x17 */
}

static bool decode_control(uint32_t word, struct instruction *instruction)
{
    if (field(word, 26, 6) == 0x05) /* b */
        return go(instruction, EFFECT_JUMP, signed_field(word, 0, 26));
    if (field(word, 25, 6) == 0x1a || field(word, 24, 8) == 0x54) /* cbz, cbnz, b.cond */
        return go(instruction, EFFECT_BRANCH, signed_field(word, 5, 19));
    if (field(word, 25, 6) == 0x1b) /* tbz, tbnz */
        return go(instruction, EFFECT_BRANCH, signed_field(word, 5, 14));
    if (field(word, 22, 10) == 0x354) /* hints, barriers, msr and mrs */
        return !field(word, 21, 1) || change_unless_zero(instruction, field(word, 0, 5));
    if (leaves_function(word))
        return go(instruction, EFFECT_RETURN, 1);
    return word == 0xd4000001; /* svc */
}

static bool decode_vector(uint32_t word, struct instruction *instruction)
{
    bool converts = (word & 0x7f20fc00) == 0x1e200000;
    bool to_vector = (word & 0x60000) == 0x20000 || (word & 0x70000) == 0x70000;
    bool takes_element = (word & 0xbfe0ec00) == 0x0e002c00; /* smov, umov */

    if ((converts && !to_vector) || takes_element)
        return change_unless_zero(instruction, field(word, 0, 5));
    return true;
}

static bool decode_scalable(uint32_t word, struct instruction *instruction)
{
    if ((word & 0xff20f000) == 0x04205000) /* addvl, addpl, rdvl */
        return change(instruction, field(word, 0, 5));
    if ((word & 0xff20e000) == 0x0420e000) /* cntd, incd and their kin */
        return change_unless_zero(instruction, field(word, 0, 5));
    return true;
}

bool instruction_decode(const uint8_t code[INSTRUCTION_BYTES_MAX], struct instruction *instruction)
{
    uint32_t word;
    uint32_t group;

    memcpy(&word, code, sizeof word);
    group = field(word, 25, 4);
    *instruction = (struct instruction){.effect = EFFECT_NONE, .length = LENGTH};
    if ((group & 0xe) == 0x8 || (group & 0x7) == 0x5)
        return decode_arithmetic(word, instruction);
    if ((group & 0x5) == 0x4)
        return decode_transfer(word, instruction);
    if ((group & 0xe) == 0xa)
        return decode_control(word, instruction);
    if ((group & 0x7) == 0x7)
        return decode_vector(word, instruction);
    return group == 0x2 && decode_scalable(word, instruction);
}
