/* A simulated just-in-time compiler. It generates `first` and `second` in turn at one address, and
 * each calls a function of its own in this file, so that a stack shows which one really ran.
 *
 *     compiler FORM TURNS SECONDS
 *
 * FORM is how it lists them: "map", "dump", "unlisted" (a map that lacks `second`), or a map that
 * is "stale", "foreign", "writable" or "linked". It prints the file's path. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define CODE_BYTES 16
#define NOBODY 65534

static double seconds_each;

static inline __attribute__((always_inline)) void spin(void)
{
    clock_t end = clock() + (clock_t)(seconds_each * CLOCKS_PER_SEC);

    while (clock() < end) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
}

static void called_by_first(void)
{
    spin();
}

static void called_by_second(void)
{
    spin();
}

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static void put(int fd, const void *bytes, size_t size)
{
    require(write(fd, bytes, size) == (ssize_t)size, "write");
}

static int open_dump(char *path)
{
    const uint32_t header[10] = {0x4a695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
    int fd;

    sprintf(path, "jit-%d.dump", getpid());
    fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
    put(fd, header, sizeof header);
    require(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED, path);
    return fd;
}

static int open_map(char *path, const char *form)
{
    sprintf(path, "/tmp/perf-%d.map", getpid());
    unlink(path);
    if (strcmp(form, "linked") == 0) {
        char *target = NULL;

        require(asprintf(&target, "%s/target", getenv("PWD")) > 0 && symlink(target, path) == 0,
                path);
        free(target);
    }
    umask(strcmp(form, "writable") == 0 ? 0 : 022);
    return open(path, O_WRONLY | O_CREAT, 0666);
}

static void list_in_dump(int fd, const void *code, const char *name)
{
    struct {
        uint32_t kind, size;
        uint64_t timestamp;
        uint32_t pid, tid;
        uint64_t vma, address, code_size, index;
        char name[8];
        char code[CODE_BYTES];
    } record = {.size = sizeof record, .address = (uintptr_t)code, .code_size = CODE_BYTES};

    snprintf(record.name, sizeof record.name, "%s", name);
    put(fd, &record, sizeof record);
}

static void list(int fd, const char *form, const void *code, const char *name)
{
    if (strcmp(form, "dump") == 0)
        list_in_dump(fd, code, name);
    else if (strcmp(form, "unlisted") != 0 || strcmp(name, "first") == 0)
        dprintf(fd, "%lx %x %s\n", (unsigned long)code, CODE_BYTES, name);
    if (strcmp(form, "stale") == 0)
        futimens(fd, (struct timespec[2]){{.tv_sec = 1}, {.tv_sec = 1}});
    if (strcmp(form, "foreign") == 0)
        require(fchown(fd, NOBODY, NOBODY) == 0, "fchown");
}

int main(int argc, char **argv)
{
    /* push, call *%rdi, pop and ret. The two are alike unless one is not listed. */
    static const unsigned char bodies[2][5] = {{0x50, 0xff, 0xd7, 0x58, 0xc3},
                                               {0x51, 0xff, 0xd7, 0x59, 0xc3}};
    char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *code = page + CODE_BYTES;
    char path[64];
    int fd;

    require(argc == 4 && page != MAP_FAILED, "compiler");
    seconds_each = strtod(argv[3], NULL);
    fd = strcmp(argv[1], "dump") == 0 ? open_dump(path) : open_map(path, argv[1]);
    require(fd >= 0, path);
    puts(path);
    for (long turn = 0; turn < strtol(argv[2], NULL, 10); turn++) {
        memcpy(code, bodies[turn % 2 && strcmp(argv[1], "unlisted") == 0], sizeof *bodies);
        list(fd, argv[1], code, turn % 2 ? "second" : "first");
        ((void (*)(void (*)(void)))code)(turn % 2 ? called_by_second : called_by_first);
    }
    return 0;
}
