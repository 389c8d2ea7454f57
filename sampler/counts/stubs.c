#include "sampler/counts/stubs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "sampler/counts/operation.h"
#include "sampler/counts/survey.h"
#include "sampler/preload/kernel.h"

/* The gate's call and its word take 13 bytes, what is moved up to 19, the widening of three
 * branches 12, and the jump back 5. */
#define STUB_CODE_BYTES 56
#define STUB_PLACES (JUMP_BYTES + 2)

#define SEARCH_STEP (2 * MIB)
#define SEARCH_REACH (1024 * MIB)

#define OPCODE_CALL 0xe8
#define OPCODE_JUMP 0xe9
#define OPCODE_TRAP 0xcc

/* From `offset` on, a stub's stack and registers are as they would be at `origin` + `from_origin`.
 */
struct stub_place {
    uint8_t offset;
    uint8_t from_origin;
};

struct stub {
    uint8_t code[STUB_CODE_BYTES];
    const void *gate;
    uintptr_t origin;
    uintptr_t jump; /* or call, that leads here; 0 if its function was refused */
    uint16_t index; /* in the listing */
    struct stub_place places[STUB_PLACES];
    uint8_t place_count;
} __attribute__((aligned(16)));

/* An island is the stubs of one file. */
static struct island_entry {
    const Elf64_Phdr *file_headers;
    struct stub *island;
    _Atomic size_t stub_count; /* 0 while it is not to be read */
} islands[COUNTS_FILES + 1];

struct assembly {
    struct stub *stub;
    size_t used;
    bool out_of_reach;
};

static size_t island_size(size_t stub_count)
{
    return stub_count * sizeof(struct stub);
}

static bool is_within_reach(uintptr_t from, uintptr_t to)
{
    return (intptr_t)(to - from) == (int32_t)(to - from);
}

/* Where the kernel likes, or else below the file: above the program is where its heap grows. */
static struct stub *map_near(struct address_range file, size_t size)
{
    uintptr_t below = (file.start - size) & -SEGMENT_PAGE;

    for (uintptr_t hint = 0;;) {
        void *place = kernel_address(RAW_SYSCALL(SYS_mmap, hint, size, PROT_READ | PROT_WRITE,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

        if (!place
            || (is_within_reach((uintptr_t)place, file.end)
                && is_within_reach((uintptr_t)place + size, file.start)))
            return place;
        RAW_SYSCALL(SYS_munmap, place, size);
        hint = hint ? hint - SEARCH_STEP : below;
        if (hint == 0 || hint > file.start || below - hint > SEARCH_REACH)
            return NULL;
    }
}

static void emit(struct assembly *assembly, const void *bytes, size_t size)
{
    memcpy(assembly->stub->code + assembly->used, bytes, size);
    assembly->used += size;
}

/* Writes the distance from the end of what has been emitted. */
static void aim(struct assembly *assembly, size_t field, uintptr_t target)
{
    uintptr_t end = (uintptr_t)assembly->stub->code + assembly->used;
    int32_t distance = (int32_t)(target - end);

    assembly->out_of_reach |= !is_within_reach(end, target);
    memcpy(assembly->stub->code + field, &distance, sizeof distance);
}

static void emit_relative(struct assembly *assembly, const uint8_t *opcode, size_t size,
                          uintptr_t target)
{
    emit(assembly, opcode, size);
    assembly->used += sizeof(int32_t);
    aim(assembly, assembly->used - sizeof(int32_t), target);
}

static void emit_jump(struct assembly *assembly, uintptr_t target)
{
    emit_relative(assembly, (const uint8_t[]){OPCODE_JUMP}, 1, target);
}

static void note_place(struct assembly *assembly, uintptr_t address)
{
    struct stub *stub = assembly->stub;

    stub->places[stub->place_count++] =
        (struct stub_place){(uint8_t)assembly->used, (uint8_t)(address - stub->origin)};
}

static void emit_moved(struct assembly *assembly, const uint8_t *bytes,
                       const struct code_operation *operation)
{
    size_t start = assembly->used;

    if (operation->flow == FLOW_JUMP) {
        emit_jump(assembly, operation->target);
    } else if (operation->flow == FLOW_BRANCH) {
        emit_relative(assembly, (const uint8_t[]){0x0f, 0x80 | operation->condition}, 2,
                      operation->target);
    } else {
        emit(assembly, bytes, operation->length);
        if (operation->relative_at)
            aim(assembly, start + operation->relative_at, operation->target);
    }
}

static void emit_beginning(struct assembly *assembly, const struct file_image *image,
                           const struct site *site)
{
    struct code_operation operation = {0};
    uintptr_t at = site->patch;

    for (; at < site->patch + site->moved_size; at += operation.length) {
        struct reader code = image_code_at(image, at);

        operation_decode(code, at, &operation);
        note_place(assembly, at);
        emit_moved(assembly, code.at, &operation);
    }
    if (operation_goes_on(&operation)) {
        note_place(assembly, at);
        emit_jump(assembly, at);
    }
}

static struct code_operation call_of(const struct file_image *image, const struct site *site)
{
    struct code_operation call;

    operation_decode(image_code_at(image, site->patch), site->patch, &call);
    return call;
}

/* A call of six bytes keeps its end by a prefix. */
static bool needs_prefix(const struct file_image *image, const struct site *site)
{
    return site->moved_size == 0 && call_of(image, site).flow == FLOW_CALL_BY_SLOT;
}

static bool assemble(const struct file_image *image, const struct site *site, struct stub *stub)
{
    struct stub_return word = {{0x0f, 0x1f, 0x80}, {(uint16_t)site->index, site->sizes, 0}};
    struct assembly assembly = {.stub = stub};

    memset(stub->code, OPCODE_TRAP, sizeof stub->code);
    stub->gate = site->gate;
    stub->origin = site->start;
    note_place(&assembly, site->start);
    emit_relative(&assembly, (const uint8_t[]){0xff, 0x15}, 2, (uintptr_t)&stub->gate);
    emit(&assembly, &word, sizeof word);
    if (site->moved_size > 0)
        emit_beginning(&assembly, image, site);
    else if (call_of(image, site).flow == FLOW_CALL)
        emit_jump(&assembly, call_of(image, site).target);
    else
        emit_relative(&assembly, (const uint8_t[]){0xff, 0x25}, 2, call_of(image, site).target);
    if (assembly.out_of_reach)
        return false;
    stub->index = (uint16_t)site->index;
    stub->jump = site->patch + needs_prefix(image, site);
    return true;
}

/* Without libc, in which the function may be. */
static void patch(const struct file_image *image, const struct site *site, const struct stub *stub)
{
    bool is_call = site->moved_size == 0;
    volatile uint8_t *code = (volatile uint8_t *)site->patch;
    uintptr_t distance;

    if (needs_prefix(image, site))
        *code++ = 0x67;
    distance = (uintptr_t)stub->code - ((uintptr_t)code + JUMP_BYTES);
    *code++ = is_call ? OPCODE_CALL : OPCODE_JUMP;
    for (size_t i = 0; i < sizeof(int32_t); i++)
        *code++ = (uint8_t)(distance >> 8 * i);
}

static bool protect_code(const struct file_image *image, bool writable)
{
    bool done = true;

    for (size_t i = 0; i < image->file.header_count; i++) {
        const Elf64_Phdr *header = &image->file.headers[i];
        uintptr_t start = image->file.bias + header->p_vaddr;
        int access = PROT_READ | PROT_EXEC | (writable || header->p_flags & PF_W ? PROT_WRITE : 0);

        if (image_is_code(header))
            done &= RAW_SYSCALL(SYS_mprotect, start & -SEGMENT_PAGE,
                                start % SEGMENT_PAGE + header->p_memsz, access)
                    == 0;
    }
    return done;
}

/* Returns whether the stubs can be run. */
static bool fill_island(const struct file_image *image, struct sites sites, struct stub *island)
{
    for (size_t i = 0; i < sites.count; i++) {
        if (!site_is_refused(&sites.items[i]) && !assemble(image, &sites.items[i], &island[i]))
            site_doubt(&sites.items[i], DOUBT_NOT_WRITABLE);
    }
    return RAW_SYSCALL(SYS_mprotect, island, island_size(sites.count), PROT_READ | PROT_EXEC) == 0;
}

static struct island_entry *find_entry(const Elf64_Phdr *file_headers)
{
    for (size_t i = 0; i < sizeof islands / sizeof *islands; i++) {
        if (islands[i].file_headers == file_headers)
            return &islands[i];
    }
    return NULL;
}

void stubs_install(const struct file_image *image, struct sites sites)
{
    struct island_entry *entry = find_entry(NULL);
    struct stub *island = entry ? map_near(image->extent, island_size(sites.count)) : NULL;
    bool ready = island && fill_island(image, sites, island) && protect_code(image, true);

    if (ready) {
        entry->file_headers = image->file.headers;
        entry->island = island;
        entry->stub_count = sites.count;
    } else if (island) {
        RAW_SYSCALL(SYS_munmap, island, island_size(sites.count));
    }
    for (size_t i = 0; i < sites.count; i++) {
        if (!ready)
            site_doubt(&sites.items[i], DOUBT_NOT_WRITABLE);
        else if (!site_is_refused(&sites.items[i]))
            patch(image, &sites.items[i], &island[i]);
    }
    protect_code(image, false);
}

void stubs_remove(const Elf64_Phdr *file_headers)
{
    struct island_entry *entry = find_entry(file_headers);

    if (entry) {
        RAW_SYSCALL(SYS_munmap, entry->island, island_size(atomic_exchange(&entry->stub_count, 0)));
        entry->file_headers = NULL;
    }
}

static const struct stub *find_stub(uintptr_t pc)
{
    for (size_t i = 0; i < sizeof islands / sizeof *islands; i++) {
        size_t size = island_size(islands[i].stub_count);
        uintptr_t offset = pc - (uintptr_t)islands[i].island;

        if (offset < size)
            return &islands[i].island[offset / sizeof(struct stub)];
    }
    return NULL;
}

uintptr_t stubs_origin_of(uintptr_t pc)
{
    const struct stub *stub = find_stub(pc);

    for (size_t i = stub ? stub->place_count : 0; i-- > 0;) {
        if (stub->places[i].offset <= pc - (uintptr_t)stub->code)
            return stub->origin + stub->places[i].from_origin;
    }
    return 0;
}

uintptr_t stubs_resume_at(uintptr_t pc, uintptr_t address)
{
    const struct stub *stub = find_stub(pc);

    for (size_t i = stub ? stub->place_count : 0; i-- > 0;) {
        if (stub->origin + stub->places[i].from_origin == address)
            return (uintptr_t)stub->code + stub->places[i].offset;
    }
    return address;
}

/* The kernel reads it, since the program may have protected its code. */
static bool is_bypassed(const struct stub *stub, long memory_fd)
{
    uint8_t code[JUMP_BYTES];
    int32_t distance;

    if (RAW_SYSCALL(SYS_pread64, memory_fd, code, sizeof code, stub->jump) != sizeof code)
        return false;
    memcpy(&distance, code + 1, sizeof distance);
    return stub->jump + JUMP_BYTES + (uintptr_t)(intptr_t)distance != (uintptr_t)stub->code;
}

void stubs_find_bypassed(void (*note)(uint16_t index))
{
    long memory_fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY | O_CLOEXEC);

    if (memory_fd < 0)
        return;
    for (size_t i = 0; i < sizeof islands / sizeof *islands; i++) {
        for (size_t k = 0; k < islands[i].stub_count; k++) {
            const struct stub *stub = &islands[i].island[k];

            if (stub->jump && stub->gate != gate_loader && is_bypassed(stub, memory_fd))
                note(stub->index);
        }
    }
    RAW_SYSCALL(SYS_close, memory_fd);
}
