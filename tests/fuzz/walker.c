/* Whatever a file's unwind data and the stack hold, a walk ends, and reads only what it may. */
#include "sampler/unwind/walker.h"

#include <dwarf.h>

#include "sampler/arch/machine.h"
#include "sampler/segment.h"
#include "sampler/unwind/notes.h"
#include "sampler/unwind/resident.h"
#include "tests/fuzz/input.h"

#define CODE_BYTES 256
#define STACK_WORDS 32
#define INDEX_BYTES 20
#define IMAGE_BYTES_MAX 1024

/* The index, one common entry and one function's entry. The function ends where they begin. */
struct image {
    uint8_t bytes[IMAGE_BYTES_MAX];
    size_t size;
};

static struct object only_object;
static uintptr_t stack[STACK_WORDS];

/* In place of the loader. */
bool object_find(uintptr_t pc, struct object *object)
{
    if (pc - only_object.code_start >= CODE_BYTES)
        return false;
    *object = only_object;
    return true;
}

static uint32_t index_module(const struct object *object)
{
    (void)object;
    return 0;
}

static void put(struct image *image, uint64_t value, size_t size)
{
    memcpy(image->bytes + image->size, &value, size);
    image->size += size;
}

static void put_program(struct image *image, struct reader *input, unsigned size)
{
    while (size-- > 0)
        put(image, read_unsigned(input, 1), 1);
}

static void put_entries(struct image *image, struct reader *input, unsigned common_size,
                        unsigned size)
{
    put(image, 18 + common_size, 4);
    put(image, 0, 4);
    put(image, 1, 1);
    put(image, 'z' | 'R' << 8, 2);
    put(image, choose(input, 2) ? 'S' : 'L', 2);
    put(image, 1 | 0x78 << 8 | REGISTER_PC << 16, 3);           /* the factors 1 and -8 */
    put(image, 2 | (DW_EH_PE_pcrel | DW_EH_PE_sdata8) << 8, 3); /* what the letters stand for */
    put(image, DW_CFA_def_cfa | REGISTER_SP << 8 | 8 << 16, 3);
    put_program(image, input, common_size);

    put(image, 23 + size, 4);
    put(image, image->size - INDEX_BYTES, 4);
    put(image, -(image->size + CODE_BYTES), 8);
    put(image, CODE_BYTES, 8);
    put(image, 0, 1);
    put(image, (DW_CFA_offset | REGISTER_PC) | 1 << 8, 2);
    put_program(image, input, size);
}

/* Sound tables around the input's own instructions, and then the input's damage to any of it. */
static void build_image(struct image *image, struct reader *input)
{
    unsigned damages = choose(input, 4);
    unsigned common_size = choose(input, 8);

    put(image, 1, 1);
    put(image, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 1);
    put(image, DW_EH_PE_udata4, 1);
    put(image, DW_EH_PE_datarel | DW_EH_PE_sdata4, 1);
    put(image, INDEX_BYTES - 4, 4);
    put(image, 1, 4);
    put(image, (uint32_t)-CODE_BYTES, 4);
    put(image, INDEX_BYTES + 22 + common_size, 4);
    put_entries(image, input, common_size, choose(input, 64));
    while (damages-- > 0) {
        unsigned at = choose(input, (unsigned)image->size);

        image->bytes[at] = (uint8_t)read_unsigned(input, 1);
    }
}

static uintptr_t choose_word(struct reader *input)
{
    switch (choose(input, 3)) {
    case 0:
        return only_object.code_start + choose(input, CODE_BYTES);
    case 1:
        return (uintptr_t)&stack[choose(input, STACK_WORDS)];
    default:
        return read_unsigned(input, 8);
    }
}

static void walk(struct reader *input)
{
    static uint64_t frames[2][WALK_FRAMES_MAX];
    static struct frame_position positions[WALK_FRAMES_MAX];
    ucontext_t context = {0};
    greg_t *registers = context.uc_mcontext.gregs;
    struct jit_hints hints = {0};
    unsigned depth;

    for (size_t i = 0; i < STACK_WORDS; i++)
        stack[i] = choose_word(input);
    for (size_t i = 0; i <= REG_RIP; i++)
        registers[i] = (greg_t)choose_word(input);
    if (choose(input, 4) < 3)
        registers[REG_RSP] = (greg_t)stack;
    hints.keeps_frame_pointers = choose(input, 2);
    hints.interpreter = (struct address_range){choose_word(input), choose_word(input)};
    hints.builtins = (struct address_range){choose_word(input), choose_word(input)};
    walker_begin_change();
    walker_end_change();
    /* The second walk goes by the cache. */
    for (int i = 0; i < 2; i++) {
        depth = walker_walk(&context, index_module, &hints, frames[i], positions);
        require(depth > 0 && depth <= WALK_FRAMES_MAX, "a stack has an impossible depth");
    }
    require(frames[0][0] == frames[1][0], "the cache changed the innermost frame");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = {data, data + size, false};
    struct reader build_id = notes_find_build_id(input);
    struct image image = {.size = 0};
    uint8_t *loaded;

    require(!build_id.at || (build_id.at >= data && build_id.end <= data + size),
            "a build id lies outside its notes");
    build_image(&image, &input);
    /* A block of exactly its size, so that AddressSanitizer sees any read beyond. */
    loaded = malloc(image.size);
    require(loaded, "out of memory");
    memcpy(loaded, image.bytes, image.size);
    only_object = (struct object){
        .bias = (uintptr_t)loaded - CODE_BYTES,
        .code_start = (uintptr_t)loaded - CODE_BYTES,
        .code_end = (uintptr_t)loaded,
        .eh_frame = {{loaded, loaded + INDEX_BYTES, false},
                     {loaded, loaded + image.size, false},
                     resident_check},
    };
    walk(&input);
    free(loaded);
    return 0;
}
