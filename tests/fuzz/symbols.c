/* Whatever a job's program or library holds, reading its names is safe. The input is a script of
 * changes to a sound file, the vDSO, and then a symbol to be tidied. */
#include "sampler/collector/symbols/symbols.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/files.h"
#include "tests/fuzz/input.h"

#define CHANGES_MAX 16
#define ADDRESS_STEP 61

static int make_file(struct reader *input, size_t *size)
{
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = memfd_create("damaged", 0);

    require(image && fd >= 0, "cannot copy the vDSO");
    *size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    write_all(fd, image, *size);
    for (unsigned changes = choose(input, CHANGES_MAX); changes > 0; changes--) {
        size_t word = read_unsigned(input, 2) % (*size / sizeof(uint32_t));
        uint32_t value = (uint32_t)read_signed(input, 1) << choose(input, 32);

        require(pwrite(fd, &value, sizeof value, (off_t)(word * sizeof value)) > 0, "cannot write");
    }
    return fd;
}

static void look_up(struct symbols *symbols, int fd, uint64_t address)
{
    struct symbol symbol = symbols_find(symbols, address);
    struct exported exported;
    struct name name;

    require(symbol.start <= address, "a function begins after an address in it");
    linkage_called(symbols_linkage(symbols), fd, address);
    if (symbol.name) {
        symbols_tidy(symbols, symbol.name, &name);
        linkage_export(symbols_linkage(symbols), symbol.name, &exported);
    }
}

/* Pieces that the manglings are made of lead the fuzzer into them. */
static void tidy_any_symbol(struct reader *input)
{
    static const char *const pieces[] = {
        "_",     "__", "_Z",   "_R",   "_D",    "_Q",      "M",      "F",          "P",
        "N",     "E",  "I",    "a",    "3abc",  "1",       ".",      "$",          "@",
        "%",     "<",  ">",    "_mp_", "_IP_",  "_MOD_",   "L_",     "_F1L",       "__nv_",
        "julia", "2e", "pmpi", "NOT.", ".cold", ".clone_", "master", "__par_loop", ".abi0"};
    struct name_origin origin = {.fortran = choose(input, 3),
                                 .mpi = choose(input, 2),
                                 .go = choose(input, 2),
                                 .julia = choose(input, 2)};
    struct buffer symbol = {0};
    struct name name;

    buffer_append(&symbol, "", 0);
    while (input->at < input->end) {
        const char *piece = pieces[choose(input, sizeof pieces / sizeof *pieces)];

        buffer_append(&symbol, piece, strlen(piece));
    }
    name_tidy(&name, symbol.data, origin);
    require(strnlen(name.text, sizeof name.text) < sizeof name.text, "a name has no end");
    buffer_release(&symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = {data, data + size, false};
    size_t file_size;
    int fd = make_file(&input, &file_size);
    struct symbols *symbols = symbols_load(fd, "damaged.so", "");

    for (uint64_t address = 0; address < file_size; address += ADDRESS_STEP)
        look_up(symbols, fd, address);
    symbols_include(symbols, "time");
    symbols_destroy(symbols);
    close(fd);
    tidy_any_symbol(&input);
    return 0;
}
