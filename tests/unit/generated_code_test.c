/* The names of generated code, the map of its addresses, and the files that list it. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sampler/collector/jit/jitdump.h"
#include "sampler/collector/jit/perf_map.h"
#include "tests/support/analysed.h"

#define OWN PROFILE_SOURCE__ROLE__OWN
#define PACKAGE PROFILE_SOURCE__ROLE__PACKAGE
#define STANDARD PROFILE_SOURCE__ROLE__STANDARD

#define ADDRESSES 64

struct naming_case {
    const char *symbol;
    const char *source;
    const char *function;
    const char *library;
    ProfileSource__Role role;
};

static void assert_named(const struct code_name *name, const struct naming_case *expected)
{
    assert_string_equal(name->function, expected->function);
    assert_string_equal(name->library, expected->library);
    assert_int_equal(name->origin.role, expected->role);
}

static void each_compilers_symbols_become_their_authors_names(void **unused)
{
    static const struct naming_case cases[] = {
        {"JS:*relax /home/a b/grid.js:12:15", "", "relax", "grid.js", OWN},
        {"LazyCompile:~get size file:///x/m.mjs:1:2", "", "get size", "m.mjs", OWN},
        {"JS:^ /x/grid.js:7:1", "", "(anonymous) grid.js:7", "grid.js", OWN},
        {"JS:*map /x/node_modules/a/node_modules/lodash/m.js:1:1", "", "map", "lodash", PACKAGE},
        {"JS:*erf /x/node_modules/@stdlib/math/erf.js:1:1", "", "erf", "@stdlib/math", PACKAGE},
        {"JS:~readFileSync node:fs:448:22", "", "readFileSync", "node", STANDARD},
        {"JS:*", "", "(anonymous) (generated):", "(generated)", OWN},
        {"Builtin:StringAdd", "", "Builtin:StringAdd", "node", STANDARD},
        {"Stub::call", "", "Stub::call", "(generated)", OWN},
        {"julia_step!_204", "/x/sim.jl", "step!", "sim.jl", OWN},
        {"julia_mapreduce_impl_219", "./reduce.jl", "mapreduce_impl", "julia", STANDARD},
        {"julia_solve_7", "/x/.julia/packages/Ode/a1B2c/src/s.jl", "solve", "Ode", PACKAGE},
        {"jfptr_step!_205", "", "(adapter)", "julia", STANDARD},
        {"_ZN8__main__5alignB2v1B6c8tJTIEx", "", "align", "numba-jit", OWN},
        {"_ZN4grid5relaxB3v12B6c8tJTIEx", "", "grid.relax", "numba-jit", OWN},
        {"_ZN4Grid5relaxEi", "/x/grid.cc", "Grid::relax", "grid.cc", OWN},
    };
    struct code_name name;

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        code_name_of_symbol(&name, cases[i].symbol, cases[i].source);
        assert_named(&name, &cases[i]);
    }
}

static void javas_lines_lose_their_types_and_addresses(void **unused)
{
    static const struct naming_case cases[] = {
        {"long Kmer.count(int)", "", "Kmer.count", "Kmer", OWN},
        {"int[] org.bio.Seq$Part.cut(java.lang.String, int)", "", "org.bio.Seq$Part.cut", "org.bio",
         OWN},
        {"int Kmer$$Lambda$1/0x00007fb808000a08.apply(int)", "", "Kmer$$Lambda$1.apply", "Kmer",
         OWN},
        {"int java.util.Random.next(int)", "", "java.util.Random.next", "jdk", STANDARD},
        {"void com.sun.crypto.provider.Mac.run()", "", "com.sun.crypto.provider.Mac.run", "jdk",
         STANDARD},
        {"int com.sun.jna.Native.size()", "", "com.sun.jna.Native.size", "com.sun.jna", OWN},
        {"StubRoutines (2)", "", "StubRoutines (2)", "jdk", STANDARD},
        {"Interpreter", "", "(Java interpreter)", "jdk", STANDARD},
    };
    struct code_name name;

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        code_name_of_java_line(&name, cases[i].symbol);
        assert_named(&name, &cases[i]);
    }
}

/* Code that is overwritten in part runs no more. */
static void replace_owners(unsigned owners[ADDRESSES], struct address_range range, unsigned owner)
{
    for (uint64_t address = range.start; address < range.end; address++) {
        unsigned replaced = owners[address];

        for (unsigned other = 0; other < ADDRESSES; other++)
            owners[other] = owners[other] == replaced ? 0 : owners[other];
        owners[address] = owner;
    }
}

/* Whatever the map says of an address and an earlier era must be what was there then, if anything
 * was. Code that is added in one era has been there from the next. */
static void no_era_gets_the_name_of_later_code(void **unused)
{
    enum {
        ERAS = 200
    };
    static unsigned owners[ERAS + 1][ADDRESSES];
    struct code_map map = {0};
    uint64_t seed = 1;
    unsigned named = 0;

    (void)unused;
    for (unsigned era = 1; era <= ERAS; era++) {
        struct address_range range = {.start = draw(&seed, ADDRESSES - 8)};
        struct code_name name = {.library = ""};

        range.end = range.start + 1 + draw(&seed, 8);
        snprintf(name.function, sizeof name.function, "%u", era);
        memcpy(owners[era], owners[era - 1], sizeof *owners);
        replace_owners(owners[era], range, era);
        map.next_era = era;
        assert_non_null(code_map_add(&map, range, &name));
        for (unsigned address = 0; address < ADDRESSES; address++) {
            const struct code *code = code_map_find(&map, address);

            for (unsigned then = code ? code->since_era : ERAS + 1; then <= era; then++) {
                named++;
                if (owners[then][address])
                    assert_int_equal(strtoul(code->name, NULL, 10), owners[then][address]);
            }
        }
    }
    assert_true(named > ERAS * ADDRESSES);
    code_map_clear(&map);
}

static void append(const struct code_file *file, const void *bytes, size_t size)
{
    assert_int_equal(write(file->fd, bytes, size), size);
}

static const char *name_at(const struct code_file *file, uint64_t address)
{
    const struct code *code = code_map_find(&file->code, address);

    return code ? code->name : "none";
}

static void add_to_map(struct code_file *file, const char *text)
{
    append(file, text, strlen(text));
    perf_map_read(file, &(struct perf_map_reading){0});
}

static void a_perf_map_is_read_by_whole_and_sound_lines(void **unused)
{
    struct code_file file = {.fd = memfd_create("map", 0)};

    (void)unused;
    add_to_map(&file, "1000 10 one\nrubbish\n-5 10 minus\n2000 0 empty\n"
                      "ffffffffffffffff 10 wraps\n0x3000 0x10 tw");
    assert_string_equal(name_at(&file, 0x100f), "one");
    assert_string_equal(name_at(&file, 0x1010), "none");
    assert_int_equal(file.code.count, 1);
    add_to_map(&file, "o\n");
    assert_string_equal(name_at(&file, 0x3000), "two");
    assert_int_equal(ftruncate(file.fd, 0) | lseek(file.fd, 0, SEEK_SET), 0);
    add_to_map(&file, "4000 10 anew\n");
    assert_string_equal(name_at(&file, 0x1000), "none");
    assert_string_equal(name_at(&file, 0x4000), "anew");
    code_file_refuse(&file);
}

/* A header, then "abc" at 0x1000, and its move to 0x2000. */
static const uint32_t dump_words[] = {
    0x4a695444, 1, 40,     62,     0,      1,      0,  0,      0, 0,  0,        60, 0,  0,
    1,          1, 0x1000, 0,      0x1000, 0,      16, 0,      1, 0,  0x636261, 1,  64, 0,
    0,          1, 1,      0x2000, 0,      0x1000, 0,  0x2000, 0, 16, 0,        1,  0,
};

static void a_jitdump_is_read_as_it_grows_and_follows_a_move(void **unused)
{
    struct jitdump dump = {.file.fd = memfd_create("dump", 0)};

    (void)unused;
    for (size_t size = 1; size <= sizeof dump_words; size++) {
        bool is_moved = size == sizeof dump_words;

        append(&dump.file, (const char *)dump_words + size - 1, 1);
        jitdump_read(&dump);
        assert_string_equal(name_at(&dump.file, 0x1000), size >= 100 && !is_moved ? "abc" : "none");
        assert_string_equal(name_at(&dump.file, 0x2000), is_moved ? "abc" : "none");
    }
    code_file_refuse(&dump.file);
}

static void a_damaged_jitdump_lists_no_more_than_it_holds(void **unused)
{
    uint64_t seed = 2;
    unsigned refused = 0;

    (void)unused;
    for (int i = 0; i < 3000; i++) {
        struct jitdump dump = {.file.fd = memfd_create("dump", 0)};
        uint8_t bytes[sizeof dump_words];

        memcpy(bytes, dump_words, sizeof bytes);
        for (int damages = 0; damages < 4; damages++)
            bytes[draw(&seed, sizeof bytes)] = (uint8_t)draw(&seed, 256);
        append(&dump.file, bytes, sizeof bytes);
        jitdump_read(&dump);
        assert_true(dump.file.offset <= sizeof bytes && dump.file.code.count <= 2);
        refused += dump.file.refused;
        code_file_refuse(&dump.file);
    }
    assert_true(refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compilers_symbols_become_their_authors_names),
        cmocka_unit_test(javas_lines_lose_their_types_and_addresses),
        cmocka_unit_test(no_era_gets_the_name_of_later_code),
        cmocka_unit_test(a_perf_map_is_read_by_whole_and_sound_lines),
        cmocka_unit_test(a_jitdump_is_read_as_it_grows_and_follows_a_move),
        cmocka_unit_test(a_damaged_jitdump_lists_no_more_than_it_holds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
