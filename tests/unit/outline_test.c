/* From machine code to loops: known functions, random flow graphs, and what is no code at all. */
#include <string.h>

#include "sampler/collector/probes/loops/outline.h"
#include "tests/support/analysed.h"

#define ADDRESS 0x1000
#define BLOCKS 12
#define BLOCK_BYTES 6
#define HUGE_BYTES (256 * KIB)

#define JNE "\x0f\x85"
#define NOP_AND_JMP "\x90\xe9"

static bool read_nothing(const void *file, uint64_t address, void *to, size_t size)
{
    (void)file;
    (void)address;
    (void)to;
    (void)size;
    return false;
}

static bool is_abort(const void *file, uint64_t target, uint64_t return_address)
{
    (void)target;
    (void)return_address;
    return file != NULL;
}

static int outline_bytes(struct outline *outline, const void *bytes, size_t size, bool calls_abort)
{
    const struct surroundings surroundings = {read_nothing, is_abort, calls_abort ? "" : NULL};

    if (!decoder_is_built())
        skip();
    *outline = (struct outline){0};
    return outline_make(outline, &(struct machine_code){bytes, size, ADDRESS}, &surroundings);
}

static void a_block_has_the_width_of_its_arithmetic_and_not_of_its_registers(void **state)
{
    static const struct {
        const char *bytes;
        ProfileLoops__Work work;
    } cases[] = {
        {"\xf2\x0f\x58\xc1", PROFILE_LOOPS__WORK__FLOAT_SCALAR},                 /* addsd */
        {"\x0f\x28\xc1\x66\x0f\x54\x07\xf2\x0f\x58\xc1",                         /* movaps, andpd */
         PROFILE_LOOPS__WORK__FLOAT_SCALAR},                                     /* and addsd */
        {"\xc4\xe2\xf1\xb9\xc2", PROFILE_LOOPS__WORK__FLOAT_SCALAR},             /* vfmadd231sd */
        {"\xde\xc1", PROFILE_LOOPS__WORK__FLOAT_SCALAR},                         /* faddp */
        {"\x66\x0f\x58\xc1", PROFILE_LOOPS__WORK__FLOAT_128},                    /* addpd */
        {"\xc5\xfd\x59\xc1", PROFILE_LOOPS__WORK__FLOAT_256},                    /* vmulpd */
        {"\x62\xf2\xf5\x48\xb8\xc2", PROFILE_LOOPS__WORK__FLOAT_512},            /* vfmadd231pd */
        {"\xc5\xfd\xfe\xc1", PROFILE_LOOPS__WORK__OTHER_256},                    /* vpaddd */
        {"\x0f\x11\x07", PROFILE_LOOPS__WORK__OTHER_128},                        /* movups */
        {"\x66\x0f\xef\xc0\xf2\x0f\x10\x07\x01\xc8", PROFILE_LOOPS__WORK__PLAIN} /* pxor, movsd */
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outline outline;

        assert_int_equal(outline_bytes(&outline, cases[i].bytes, strlen(cases[i].bytes), false), 0);
        assert_int_equal(outline_stretch_at(&outline, 0)->work, cases[i].work);
        outline_release(&outline);
    }
}

static void a_call_that_never_returns_closes_no_loop(void **state)
{
    static const char bytes[] = "\x75\x07"             /* 0: jne 9 */
                                "\x75\x00"             /* 2: jne 4 */
                                "\xe8\x00\x10\x00\x00" /* 4: call */
                                "\xeb\xf7";            /* 9: jmp 2 */
    struct outline outline;

    (void)state;
    assert_int_equal(outline_bytes(&outline, bytes, sizeof bytes - 1, false), 0);
    assert_int_equal(outline.loops.count, 1);
    outline_release(&outline);
    assert_int_equal(outline_bytes(&outline, bytes, sizeof bytes - 1, true), 0);
    assert_int_equal(outline.loops.count, 0);
    outline_release(&outline);
}

static void put_jump(uint8_t *bytes, size_t from, const char *opcode, size_t to)
{
    int32_t distance = (int32_t)(to * BLOCK_BYTES) - (int32_t)((from + 1) * BLOCK_BYTES);

    memcpy(bytes + from * BLOCK_BYTES, opcode, 2);
    memcpy(bytes + from * BLOCK_BYTES + 2, &distance, sizeof distance);
}

/* Leaves in `reaches` the paths that stay among the blocks that are `inside`. */
static void close_paths(bool edges[BLOCKS][BLOCKS], const bool inside[BLOCKS],
                        bool reaches[BLOCKS][BLOCKS])
{
    for (size_t i = 0; i < BLOCKS; i++) {
        for (size_t k = 0; k < BLOCKS; k++)
            reaches[i][k] = edges[i][k] && inside[i] && inside[k];
    }
    for (size_t via = 0; via < BLOCKS; via++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            for (size_t k = 0; k < BLOCKS; k++)
                reaches[i][k] |= reaches[i][via] && reaches[via][k];
        }
    }
}

/* The loop directly in `outer` that holds the block, or 0. */
static uint16_t child_of(const struct outline *outline, size_t block, uint16_t outer)
{
    uint16_t loop = outline_stretch_at(outline, block * BLOCK_BYTES)->loop;

    while (loop && outline_loop(outline, loop)->outer != outer)
        loop = outline_loop(outline, loop)->outer;
    return loop;
}

/* The loops directly in a loop are the cycles that are left of it without its head. */
static void assert_children(const struct outline *outline, bool edges[BLOCKS][BLOCKS],
                            uint16_t outer)
{
    bool reaches[BLOCKS][BLOCKS];
    bool inside[BLOCKS];

    for (size_t i = 0; i < BLOCKS; i++) {
        uint16_t loop = outline_stretch_at(outline, i * BLOCK_BYTES)->loop;

        inside[i] = outline_is_within(outline, loop, outer)
                    && !(outer && outline_loop(outline, outer)->offset == i * BLOCK_BYTES);
    }
    close_paths(edges, inside, reaches);
    for (size_t i = 0; i < BLOCKS; i++) {
        uint16_t child = child_of(outline, i, outer);

        for (size_t k = 0; k < BLOCKS; k++)
            assert_int_equal(child && child == child_of(outline, k, outer),
                             reaches[i][k] && reaches[k][i]);
    }
}

static void the_loops_of_any_graph_are_its_nested_cycles(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        bool edges[BLOCKS][BLOCKS] = {{false}};
        uint8_t bytes[BLOCKS * BLOCK_BYTES];
        struct outline outline;

        for (size_t i = 0; i < BLOCKS; i++) {
            bool goes_on = draw(&seed, 4) > 0;
            size_t to = draw(&seed, BLOCKS);

            put_jump(bytes, i, goes_on ? JNE : NOP_AND_JMP, to);
            edges[i][to] = true;
            if (goes_on && i + 1 < BLOCKS)
                edges[i][i + 1] = true;
        }
        assert_int_equal(outline_bytes(&outline, bytes, sizeof bytes, false), 0);
        for (size_t outer = 0; outer <= outline.loops.count; outer++)
            assert_children(&outline, edges, (uint16_t)outer);
        outline_release(&outline);
    }
}

static void what_is_no_code_is_refused(void **state)
{
    struct outline outline;

    (void)state;
    assert_int_equal(outline_bytes(&outline, "\x06", 1, false), -1);
    assert_int_equal(outline_bytes(&outline, "\x90\x48\x8b", 3, false), -1);         /* cut short */
    assert_int_equal(outline_bytes(&outline, "\x48\x01\xc8\x75\xfc", 5, false), -1); /* into add */
    assert_null(outline_stretch_at(&outline, 0));
}

static void any_bytes_give_a_sound_outline_or_none(void **state)
{
    uint64_t seed = 2;
    size_t outlined = 0;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[24];
        size_t size = 1 + draw(&seed, sizeof bytes);
        struct outline outline;

        for (size_t i = 0; i < size; i++)
            bytes[i] = (uint8_t)draw(&seed, 256);
        if (outline_bytes(&outline, bytes, size, false) < 0)
            continue;
        outlined++;
        for (size_t i = 0; i < size; i++)
            assert_true(outline_stretch_at(&outline, i)->loop <= outline.loops.count);
        assert_null(outline_stretch_at(&outline, size));
        outline_release(&outline);
    }
    assert_true(outlined > 1000);
}

static void a_huge_tangle_is_given_up(void **state)
{
    static uint8_t bytes[HUGE_BYTES];
    size_t count = HUGE_BYTES / BLOCK_BYTES;
    struct outline outline;
    uint64_t seed = 3;

    (void)state;
    for (size_t i = 0; i < count; i++)
        put_jump(bytes, i, JNE, draw(&seed, (uint32_t)count));
    assert_int_equal(outline_bytes(&outline, bytes, count * BLOCK_BYTES, false), -1);

    /* As many blocks in one plain loop are no trouble. */
    for (size_t i = 0; i < count; i++)
        put_jump(bytes, i, JNE, 0);
    assert_int_equal(outline_bytes(&outline, bytes, count * BLOCK_BYTES, false), 0);
    assert_int_equal(outline.loops.count, 1);
    outline_release(&outline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_has_the_width_of_its_arithmetic_and_not_of_its_registers),
        cmocka_unit_test(a_call_that_never_returns_closes_no_loop),
        cmocka_unit_test(the_loops_of_any_graph_are_its_nested_cycles),
        cmocka_unit_test(what_is_no_code_is_refused),
        cmocka_unit_test(any_bytes_give_a_sound_outline_or_none),
        cmocka_unit_test(a_huge_tangle_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
