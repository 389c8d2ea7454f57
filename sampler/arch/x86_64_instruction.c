/* instruction.h for x86-64, with x87, SSE, 3DNow!, AVX and AVX-512. */
#include "sampler/arch/instruction.h"

#define REX_W 8
#define REX_R 4
#define REX_X 2
#define REX_B 1
#define ENCODED_SP 4

/* The opcodes of one byte, sixteen to a row:
 *
 *     .  has no ModRM byte        m  has one, and changes neither of its operands
 *     p  is a prefix              M  changes its r/m operand
 *     x  is refused               R  changes its register operand
 *                                 O  changes the register in the opcode's low bits */
static const char operands[16][16] = {
    "MMRR..xxMMRR..xx", "MMRR..xxMMRR..xx", "MMRR..pxMMRR..px", "MMRR..pxmmmm..px",
    "xxxxxxxxxxxxxxxx", "................", "xxxRppppxRxRxxxx", "................",
    "MMxMmmxxMMRRxRxx", ".xxxxxxx..x.xx..", "xxxx............", "OOOOOOOOOOOOOOOO",
    "MMx.xxMMx.xxxxxx", "MMMMxxxxmmmmmmmm", "xxxxxxxxx.x.xxxx", "pxppx.MM......MM",
};

/* Their immediates: 1 byte, z for 2 or 4 by the operand's size, or v for 2, 4 or 8. */
static const char immediates[16][16] = {
    "....1z......1z..", "....1z......1z..", "....1z......1z..", "....1z......1z..",
    "................", "................", ".........z.1....", "1111111111111111",
    "1z.1............", "................", "........1z......", "11111111vvvvvvvv",
    "11....1z........", "................", ".........z.1....", "................",
};

/* The opcodes after 0f: i has a ModRM byte and one of immediate, and j is a conditional jump. */
static const char escaped[16][16] = {
    "xxxxxxxxxxxxxm.i", "mmmmmmmmmmmmmmmm", "xxxxxxxxmmmmmmmm", "x.xxxxxxxxxxxxxx",
    "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "iiiimmm.mmmmmmmm",
    "jjjjjjjjjjjjjjjj", "mmmmmmmmmmmmmmmm", "xxxmimxxxxxmimmm", "mmxmxxmmmximmmmm",
    "mmimiiim........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmx",
};

enum opcode_map {
    MAP_0F = 1,
    MAP_0F38,
    MAP_0F3A,
};

struct decoding {
    const uint8_t *code;
    unsigned length; /* so far; it may pass the most that an instruction has */
    uint8_t rex;
    bool is_narrow; /* its operands have 16 bits */

    /* From the ModRM byte and what belongs to it. */
    unsigned extension; /* of the opcode, in place of a register */
    unsigned reg;
    unsigned rm; /* a register, or the base of an address */
    bool rm_is_register;
    bool rm_is_based; /* an address that is only the base and the displacement */
    uintptr_t displacement;
};

static uint8_t next_byte(struct decoding *at)
{
    unsigned index = at->length++;

    return index < INSTRUCTION_BYTES_MAX ? at->code[index] : 0;
}

static uintptr_t next_number(struct decoding *at, unsigned size)
{
    uintptr_t sign = size > 0 ? 1UL << (8 * size - 1) : 0;
    uintptr_t value = 0;

    for (unsigned i = 0; i < size; i++)
        value |= (uintptr_t)next_byte(at) << 8 * i;
    return (value ^ sign) - sign;
}

static char look_up(const char table[16][16], uint8_t opcode)
{
    return table[opcode >> 4][opcode & 15];
}

static unsigned extended(const struct decoding *at, unsigned bits, uint8_t rex_bit)
{
    return (bits & 7) | (at->rex & rex_bit ? 8 : 0);
}

static uint8_t dwarf_number(unsigned encoded)
{
    static const uint8_t numbers[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

    return numbers[encoded];
}

static void read_modrm(struct decoding *at)
{
    static const unsigned displacement_bytes[4] = {0, 1, 4, 0};
    uint8_t modrm = next_byte(at);
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    bool has_index = false;
    bool has_base;

    if (mode != 3 && base == ENCODED_SP) {
        uint8_t sib = next_byte(at);

        base = sib & 7;
        has_index = extended(at, sib >> 3, REX_X) != ENCODED_SP;
    }
    has_base = mode != 0 || base != 5;
    at->extension = modrm >> 3 & 7;
    at->reg = extended(at, modrm >> 3, REX_R);
    at->rm = extended(at, base, REX_B);
    at->rm_is_register = mode == 3;
    at->rm_is_based = mode != 3 && has_base && !has_index;
    at->displacement = next_number(at, has_base ? displacement_bytes[mode] : 4);
}

/* Vector instructions and the like. None of them is used to move the stack. */
static bool decode_mapped(struct decoding *at, unsigned map, struct instruction *instruction)
{
    uint8_t opcode = next_byte(at);
    char form = look_up(escaped, opcode);

    if (map != MAP_0F)
        form = map == MAP_0F3A ? 'i' : 'm';
    if (form == 'm' || form == 'i')
        read_modrm(at);
    if (form == 'i')
        next_byte(at);
    if (form == 'j')
        *instruction = (struct instruction){EFFECT_BRANCH, .amount = next_number(at, 4)};
    return form != 'x';
}

static bool decode_escaped(struct decoding *at, struct instruction *instruction)
{
    uint8_t second = next_byte(at);

    if (second == 0x38 || second == 0x3a)
        return decode_mapped(at, second == 0x38 ? MAP_0F38 : MAP_0F3A, instruction);
    at->length--;
    return decode_mapped(at, MAP_0F, instruction);
}

/* VEX in its two lengths, and EVEX. */
static bool decode_vector(struct decoding *at, uint8_t prefix, struct instruction *instruction)
{
    uint8_t first = next_byte(at);

    if (prefix == 0xc5)
        return decode_mapped(at, MAP_0F, instruction);
    at->length += prefix == 0xc4 ? 1 : 2;
    return decode_mapped(at, first & 7, instruction);
}

static unsigned immediate_bytes(const struct decoding *at, uint8_t opcode)
{
    char form = look_up(immediates, opcode);

    if ((opcode == 0xf6 || opcode == 0xf7) && at->extension < 2) /* test */
        form = opcode == 0xf6 ? '1' : 'z';
    if (form == '.' || form == '1')
        return form == '1';
    if (at->rex & REX_W)
        return form == 'v' ? 8 : 4;
    return at->is_narrow ? 2 : 4;
}

static struct instruction effect_on(enum effect effect, unsigned target, unsigned source,
                                    uintptr_t amount)
{
    return (struct instruction){.effect = effect,
                                .target = dwarf_number(target),
                                .source = dwarf_number(source),
                                .amount = amount};
}

static struct instruction control_effect(const struct decoding *at, uint8_t opcode,
                                         uintptr_t immediate)
{
    unsigned named = extended(at, opcode, REX_B);

    if (opcode >= 0x50 && opcode <= 0x5f)
        return effect_on(opcode < 0x58 ? EFFECT_PUSH : EFFECT_POP, named, named, 0);
    if (opcode >= 0x70 && opcode <= 0x7f)
        return (struct instruction){EFFECT_BRANCH, .amount = immediate};
    if (opcode == 0xe9 || opcode == 0xeb)
        return (struct instruction){EFFECT_JUMP, .amount = immediate};
    if (opcode == 0xc3 || opcode == 0xc9)
        return (struct instruction){.effect = opcode == 0xc3 ? EFFECT_RETURN : EFFECT_LEAVE};
    return (struct instruction){.effect = EFFECT_NONE};
}

/* The operations on whole registers with which frames are made and taken down. */
static struct instruction frame_effect(const struct decoding *at, uint8_t opcode,
                                       uintptr_t immediate)
{
    bool on_stack = at->rm_is_based && at->rm == ENCODED_SP;
    bool with_immediate = (opcode == 0x81 || opcode == 0x83) && at->rm_is_register;

    if (with_immediate && (at->extension == 0 || at->extension == 5)) /* add, sub */
        return effect_on(EFFECT_COPY, at->rm, at->rm, at->extension ? -immediate : immediate);
    if (with_immediate && at->extension == 4) /* and */
        return effect_on(EFFECT_MASK, at->rm, at->rm, immediate);
    if (opcode == 0x89 && at->rm_is_register)
        return effect_on(EFFECT_COPY, at->rm, at->reg, 0);
    if ((opcode == 0x8b && at->rm_is_register) || (opcode == 0x8d && at->rm_is_based))
        return effect_on(EFFECT_COPY, at->reg, at->rm, at->displacement);
    if ((opcode == 0x89 || opcode == 0x8b) && on_stack)
        return effect_on(opcode == 0x89 ? EFFECT_STORE : EFFECT_LOAD, at->reg, at->reg,
                         at->displacement);
    return (struct instruction){.effect = EFFECT_NONE};
}

static struct instruction other_effect(const struct decoding *at, uint8_t opcode, char form)
{
    bool compares = opcode >= 0x80 && opcode <= 0x83 && at->extension == 7;
    bool only_reads = (opcode == 0xf6 || opcode == 0xf7) && at->extension / 2 != 1;

    if (form == 'O')
        return effect_on(EFFECT_CHANGE, extended(at, opcode, REX_B), 0, 0);
    if (form == 'R')
        return effect_on(EFFECT_CHANGE, at->reg, 0, 0);
    if (form == 'M' && at->rm_is_register && !compares && !only_reads)
        return effect_on(EFFECT_CHANGE, at->rm, 0, 0);
    return (struct instruction){.effect = EFFECT_NONE};
}

static bool decode_plain(struct decoding *at, uint8_t opcode, struct instruction *instruction)
{
    char form = look_up(operands, opcode);
    uintptr_t immediate;

    if (form == 'm' || form == 'M' || form == 'R')
        read_modrm(at);
    /* Beyond inc and dec, ff has the indirect calls and jumps. */
    if (form == 'x' || form == 'p' || (opcode == 0xff && at->extension > 1))
        return false;
    immediate = next_number(at, immediate_bytes(at, opcode));
    if (form == '.')
        *instruction = control_effect(at, opcode, immediate);
    else if (at->rex & REX_W)
        *instruction = frame_effect(at, opcode, immediate);
    if (instruction->effect == EFFECT_NONE)
        *instruction = other_effect(at, opcode, form);
    return true;
}

bool instruction_decode(const uint8_t code[INSTRUCTION_BYTES_MAX], struct instruction *instruction)
{
    struct decoding at = {.code = code};
    uint8_t opcode = next_byte(&at);
    bool known;

    for (; look_up(operands, opcode) == 'p'; opcode = next_byte(&at))
        at.is_narrow |= opcode == 0x66;
    if (opcode >> 4 == 4) {
        at.rex = opcode;
        opcode = next_byte(&at);
    }
    *instruction = (struct instruction){.effect = EFFECT_NONE};
    if (opcode == 0x0f)
        known = decode_escaped(&at, instruction);
    else if (opcode == 0xc4 || opcode == 0xc5 || opcode == 0x62)
        known = decode_vector(&at, opcode, instruction);
    else
        known = decode_plain(&at, opcode, instruction);
    instruction->length = (uint8_t)at.length;
    return known && at.length <= INSTRUCTION_BYTES_MAX;
}
