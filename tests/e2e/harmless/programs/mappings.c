/* Programs that hide, unmap or move memory, the sampler's and their own, as checkpointers do. */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"
#include "sampler/include/siteprof.h"

#define AREAS_MAX 64
#define PATTERN 0x5a
#define WRITABLE (PROT_READ | PROT_WRITE)

static struct area {
    char *start;
    size_t size;
} areas[AREAS_MAX];
static int area_count;
static FILE *stream;
static pthread_barrier_t turn;

static void *compute_a_little(void *unused)
{
    compute(10);
    return unused;
}

static void write_and_annotate(void)
{
    siteprof_region_begin("saving");
    CHECK(fputs("buffered", stream) >= 0 && pwrite(fileno(stream), "direct", 6, 0) == 6);
    siteprof_region_end("saving");
}

/* All that makes the sampler write to its segment. */
static void do_everything(void)
{
    write_and_annotate();
    pthread_join(start_thread(compute_a_little, NULL), NULL);
    if (fork() == 0) {
        compute(10);
        write_and_annotate();
        _exit(0);
    }
    CHECK(reap_any() == 0);
    compute(WORK_MS / 3);
}

static void find_shared_areas(void)
{
    char access[5];
    FILE *maps;
    char *end;

    stream = fopen("saved", "w");
    do_everything();
    maps = fopen("/proc/self/maps", "r");
    while (area_count < AREAS_MAX
           && fscanf(maps, "%p-%p %4s%*[^\n]", (void **)&areas[area_count].start, (void **)&end,
                     access)
                  == 3) {
        areas[area_count].size = (size_t)(end - areas[area_count].start);
        area_count += strcmp(access, "rw-s") == 0;
    }
    fclose(maps);
}

static void protect_areas(int access)
{
    for (int i = 0; i < area_count; i++)
        CHECK(mprotect(areas[i].start, areas[i].size, access) == 0);
}

static void hide(void)
{
    find_shared_areas();
    protect_areas(PROT_READ);
    do_everything();
    protect_areas(PROT_NONE);
    do_everything();
    protect_areas(WRITABLE);
    do_everything();
}

static void hide_with_all_blocked(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    hide();
}

static void hide_now(int number)
{
    (void)number;
    protect_areas(PROT_NONE);
    do_everything();
    protect_areas(WRITABLE);
}

static void hide_in_handler(void)
{
    struct sigaction action = {.sa_handler = hide_now};

    find_shared_areas();
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR2);
}

static void fail_at_fault(int number)
{
    _exit(number);
}

static void hide_with_own_handler(void)
{
    struct sigaction once = {.sa_handler = fail_at_fault, .sa_flags = (int)SA_RESETHAND};

    sigaction(SIGSEGV, &once, NULL);
    hide();
    CHECK(signal(SIGSEGV, SIG_IGN) == fail_at_fault);
    protect_areas(PROT_NONE);
    do_everything();
}

static void check_pattern(void)
{
    for (int i = 0; i < area_count; i++) {
        for (size_t at = 0; at < areas[i].size; at++)
            CHECK(areas[i].start[at] == PATTERN);
    }
}

/* What follows the segment's loss may be taken for another program, so this part needs enough work
 * to be a run. */
static void work_and_find_shared_areas(void)
{
    compute(WORK_MS);
    find_shared_areas();
}

static void *outlive_replacement(void *unused)
{
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return compute_a_little(unused);
}

/* The program's own data comes to lie where the sampler's was. */
static void replace(void)
{
    pthread_t thread;

    pthread_barrier_init(&turn, NULL, 2);
    thread = start_thread(outlive_replacement, NULL);
    pthread_barrier_wait(&turn);
    work_and_find_shared_areas();
    for (int i = 0; i < area_count; i++) {
        CHECK(mmap(areas[i].start, areas[i].size, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                   -1, 0)
              == areas[i].start);
        memset(areas[i].start, PATTERN, areas[i].size);
    }
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
    do_everything();
    if (fork() == 0) {
        check_pattern();
        _exit(0);
    }
    CHECK(reap_any() == 0);
    check_pattern();
}

static void unmap(void)
{
    work_and_find_shared_areas();
    for (int i = 0; i < area_count; i++)
        munmap(areas[i].start, areas[i].size);
    do_everything();
}

static void flicker(void)
{
    protect_areas(PROT_NONE);
    protect_areas(WRITABLE);
}

static void hide_while_others_run(void)
{
    find_shared_areas();
    race(flicker, write_and_annotate, 2);
}

/* The mapping that holds the kernel's signal stack for this thread, and the sampler's library. */
static void *protect_sampler(void *unused)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    long call = SYS_sigaltstack;
    char line[1024];
    stack_t stack = {0};
    char *start;
    char *end;

    __asm__ volatile("syscall" : "+a"(call) : "D"(0L), "S"(&stack) : "rcx", "r11", "memory");
    while (fgets(line, sizeof line, maps)) {
        CHECK(sscanf(line, "%p-%p", (void **)&start, (void **)&end) == 2);
        if (strstr(line, "/libsiteprof") || start == stack.ss_sp)
            CHECK(mprotect(start, (size_t)(end - start), PROT_NONE) == 0);
    }
    fclose(maps);
    compute(WORK_MS);
    return unused;
}

static void protect_private(void)
{
    pthread_join(start_thread(protect_sampler, NULL), NULL);
    compute(WORK_MS / 3);
}

/* As DMTCP asks its plug-ins. Without the sampler there is none, and no shared mapping. */
static void ask_what_to_skip(void)
{
    int (*skips)(const struct area *) = dlsym(RTLD_DEFAULT, "dmtcp_skip_memory_region_ckpting");

    find_shared_areas();
    for (int i = 0; i < area_count; i++)
        CHECK(skips && skips(&areas[i]));
    CHECK(!skips || !skips(&(struct area){map_stack(4096).ss_sp, 4096}));
}

static int find_unwind_data(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &program->dlpi_phdr[i];

        if (header->p_type == PT_LOAD && header->p_flags == PF_R)
            areas[area_count++] =
                (struct area){(char *)program->dlpi_addr + header->p_vaddr, header->p_memsz};
    }
    return 1;
}

/* As while a program is moved to huge pages: its headers and unwind data are gone for a time. */
static void move_program(void)
{
    dl_iterate_phdr(find_unwind_data, NULL);
    CHECK(area_count > 0);
    compute(WORK_MS / 2);
    for (int i = 0; i < area_count; i++)
        mprotect(areas[i].start, areas[i].size, PROT_NONE);
    /* No earlier sample has met these addresses, so each is looked up. */
    while (cpu_ms() < WORK_MS)
        __asm__ volatile(".rept 20000; pause; .endr");
    protect_areas(PROT_READ);
    compute(WORK_MS / 2);
}

const struct test_case cases[] = {
    {"hide", hide},
    {"hide-blocked", hide_with_all_blocked},
    {"hide-in-handler", hide_in_handler},
    {"own-handler", hide_with_own_handler},
    {"replace", replace},
    {"unmap", unmap},
    {"flicker", hide_while_others_run},
    {"private", protect_private},
    {"skip", ask_what_to_skip},
    {"move", move_program},
    {0},
};
