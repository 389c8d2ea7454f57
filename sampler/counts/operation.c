#include "sampler/counts/operation.h"

#define LENGTH_MAX 15
#define REX_W 8
#define REX_X 2
#define OPCODE_LEA 0x8d

/* What follows each opcode of one byte, sixteen to a row:
 *
 *     .  nothing     m  a ModRM byte     1  an immediate of 1 byte     j  a distance of 1 byte
 *     p  a prefix    M  m and 1          w  of 2      e  of 3          J  of 4
 *     x  unknown     Z  m and z          z  of 2 or 4 v  of 2, 4 or 8  a  an address of 8 */
static const char plain_forms[16][17] = {
    "mmmm1zxxmmmm1zxx", "mmmm1zxxmmmm1zxx", "mmmm1zpxmmmm1zpx", "mmmm1zpxmmmm1zpx",
    "xxxxxxxxxxxxxxxx", "................", "xxxmppppzZ1M....", "jjjjjjjjjjjjjjjj",
    "MZxMmmmmmmmmmmmm", "..........x.....", "aaaa....1z......", "11111111vvvvvvvv",
    "MMw.xxMZe.w..1x.", "mmmmxxx.mmmmmmmm", "jjjj1111JJxj....", "p.pp..mm......mm",
};

/* Likewise after 0f, and in the first map of VEX and EVEX. */
static const char escaped_forms[16][17] = {
    "mmmmx.....x.xm.M", "mmmmmmmmmmmmmmmm", "mmmmxxxxmmmmmmmm", "......x.xxxxxxxx",
    "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "MMMMmmm.xxmmmmmm",
    "JJJJJJJJJJJJJJJJ", "mmmmmmmmmmmmmmmm", "...mMmxx...mMmmm", "mmmmmmmmmmMmmmmm",
    "mmMmMMMm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

enum map {
    MAP_PLAIN,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A,
    MAP_HALF_5 = 5,
    MAP_HALF_6,
};

struct parse {
    struct reader code;
    const uint8_t *start;
    unsigned map;
    uint8_t opcode;
    uint8_t rex;
    uint8_t modrm;
    bool is_vector;
    bool narrow_operand;
    bool narrow_address;
    bool repeats;
    bool has_index;
    uint8_t relative_at;
    int64_t distance;
};

static uint8_t take(struct parse *parse)
{
    return (uint8_t)read_unsigned(&parse->code, 1);
}

static unsigned extension(const struct parse *parse)
{
    return parse->modrm >> 3 & 7;
}

static void read_opcode(struct parse *parse)
{
    uint8_t byte = take(parse);

    for (; plain_forms[byte >> 4][byte & 15] == 'p'; byte = take(parse)) {
        parse->narrow_operand |= byte == 0x66;
        parse->narrow_address |= byte == 0x67;
        parse->repeats |= byte == 0xf3;
    }
    if (byte >> 4 == 4) {
        parse->rex = byte;
        byte = take(parse);
    }
    parse->is_vector = byte == 0xc4 || byte == 0xc5 || byte == 0x62;
    if (parse->is_vector) {
        uint8_t first = take(parse);

        parse->map = byte == 0xc5 ? MAP_0F : first & (byte == 0xc4 ? 31 : 7);
        reader_skip(&parse->code, (byte != 0xc5) + (byte == 0x62));
        byte = take(parse);
    } else if (byte == 0x0f) {
        parse->map = MAP_0F;
        byte = take(parse);
        if (byte == 0x38 || byte == 0x3a) {
            parse->map = byte == 0x38 ? MAP_0F38 : MAP_0F3A;
            byte = take(parse);
        }
    }
    parse->opcode = byte;
}

static char form_of(const struct parse *parse)
{
    unsigned row = parse->opcode >> 4;
    unsigned column = parse->opcode & 15;

    switch (parse->map) {
    case MAP_PLAIN:
        return parse->is_vector ? 'x' : plain_forms[row][column];
    case MAP_0F:
        if (parse->is_vector && (parse->opcode == 0x78 || parse->opcode == 0x79))
            return 'm';
        return escaped_forms[row][column];
    case MAP_0F3A:
        return 'M';
    case MAP_0F38:
    case MAP_HALF_5:
    case MAP_HALF_6:
        return 'm';
    default:
        return 'x';
    }
}

static void read_modrm(struct parse *parse)
{
    unsigned mode;
    unsigned base;

    parse->modrm = take(parse);
    mode = parse->modrm >> 6;
    base = parse->modrm & 7;
    if (mode == 0 && base == 5) {
        parse->relative_at = (uint8_t)(parse->code.at - parse->start);
        parse->distance = (int32_t)read_unsigned(&parse->code, 4);
        return;
    }
    if (mode != 3 && base == 4) {
        uint8_t sib = take(parse);

        parse->has_index = (sib >> 3 & 7) != 4 || (parse->rex & REX_X);
        base = sib & 7;
    }
    if (mode == 1)
        reader_skip(&parse->code, 1);
    else if (mode == 2 || (mode == 0 && base == 5))
        reader_skip(&parse->code, 4);
}

static size_t immediate_bytes(const struct parse *parse, char form)
{
    size_t operand_bytes = parse->narrow_operand && !(parse->rex & REX_W) ? 2 : 4;
    bool is_test = parse->map == MAP_PLAIN && (parse->opcode | 1) == 0xf7 && extension(parse) < 2;

    if (is_test)
        return parse->opcode == 0xf6 ? 1 : operand_bytes;
    switch (form) {
    case '1':
    case 'M':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return operand_bytes;
    case 'v':
        return parse->rex & REX_W ? 8 : operand_bytes;
    case 'a':
        return parse->narrow_address ? 4 : 8;
    default:
        return 0;
    }
}

/* A jump table is indexed, or its entry is first read into a register. */
static enum flow indirect_flow(const struct parse *parse)
{
    bool is_register = parse->modrm >> 6 == 3;

    switch (extension(parse)) {
    case 2:
        return parse->relative_at ? FLOW_CALL_BY_SLOT : FLOW_PINNED;
    case 4:
        return is_register || parse->has_index ? FLOW_COMPUTED_JUMP : FLOW_LEAVE;
    case 3:
    case 5:
        return FLOW_PINNED;
    default:
        return FLOW_ON;
    }
}

static enum flow plain_flow(const struct parse *parse)
{
    switch (parse->opcode) {
    case 0x70 ... 0x7f:
        return FLOW_BRANCH;
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return FLOW_JUMP;
    case 0xc2:
    case 0xc3:
        return FLOW_LEAVE;
    case 0xff:
        return indirect_flow(parse);
    case 0xc7: /* with this extension, xbegin */
        return extension(parse) == 7 ? FLOW_PINNED : FLOW_ON;
    case 0xca ... 0xcf: /* far returns and traps */
    case 0xe0 ... 0xe7: /* loops by rcx, and ports */
    case 0xf1:
    case 0xf4:
        return FLOW_PINNED;
    default:
        return FLOW_ON;
    }
}

static enum flow flow_of(const struct parse *parse, char form)
{
    if (parse->relative_at && parse->narrow_address)
        return FLOW_PINNED;
    if (parse->map == MAP_PLAIN)
        return plain_flow(parse);
    if (form == 'J')
        return FLOW_BRANCH;
    /* The first row of 0f has syscall and ud2. */
    return parse->map == MAP_0F && parse->opcode <= 0x0b ? FLOW_PINNED : FLOW_ON;
}

static bool makes_frame(const struct parse *parse)
{
    bool subtracts = (parse->opcode == 0x81 || parse->opcode == 0x83) && parse->modrm == 0xec;

    return parse->map == MAP_PLAIN
           && (parse->opcode >> 3 == 0x50 >> 3 || (subtracts && parse->rex == (0x40 | REX_W)));
}

static bool is_filler(const struct parse *parse)
{
    if (parse->map == MAP_PLAIN)
        return parse->opcode == 0xcc || (parse->opcode == 0x90 && !parse->rex && !parse->repeats);
    return parse->map == MAP_0F && parse->opcode == 0x1f && !parse->is_vector;
}

bool operation_decode(struct reader code, uintptr_t address, struct code_operation *operation)
{
    struct parse parse = {.code = code, .start = code.at};
    size_t length;
    char form;

    read_opcode(&parse);
    form = form_of(&parse);
    if (form == 'm' || form == 'M' || form == 'Z')
        read_modrm(&parse);
    if (parse.map == MAP_PLAIN && parse.opcode == 0xc7 && parse.modrm == 0xf8)
        form = 'J'; /* xbegin, which names where a transaction goes if it fails */
    if (form == 'j')
        parse.distance = (int64_t)read_signed(&parse.code, 1);
    if (form == 'J')
        parse.distance = (int32_t)read_unsigned(&parse.code, 4);
    reader_skip(&parse.code, immediate_bytes(&parse, form));
    length = (size_t)(parse.code.at - parse.start);
    *operation = (struct code_operation){
        .flow = flow_of(&parse, form),
        .length = (uint8_t)length,
        .condition = parse.opcode & 15,
        .relative_at = parse.relative_at,
        .is_indexed = parse.has_index && parse.map == MAP_PLAIN && parse.opcode != OPCODE_LEA,
        .makes_frame = makes_frame(&parse),
        .is_filler = is_filler(&parse),
    };
    if (parse.relative_at || form == 'j' || form == 'J')
        operation->target = address + length + (uintptr_t)parse.distance;
    /* Beside pop, 8f begins AMD's XOP instructions. */
    if (parse.map == MAP_PLAIN && parse.opcode == 0x8f && extension(&parse) != 0)
        return false;
    return form != 'x' && form != 'p' && !parse.code.failed && length <= LENGTH_MAX;
}
