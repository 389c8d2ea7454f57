/* Meets each file before any of its code has run, so that patching it is safe and no call is
 * missed.
 *
 * At the start that is before the first constructor: each library's start-up code first calls
 * __gmon_start__, gprof's hook, if there is one. Later it is the function that the loader calls for
 * debuggers, under its lock, when it has mapped or unmapped files. dlopen itself is left alone. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/inject/environment.h"
#include "sampler/counts/files.h"
#include "sampler/counts/listing.h"
#include "sampler/counts/sharing.h"
#include "sampler/counts/stubs.h"
#include "sampler/counts/tally.h"
#include "sampler/counts/wishes.h"
#include "sampler/preload/kernel.h"

/* Weak, or the linker would list the loader as a library that we need. */
#pragma weak _r_debug

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

#define FILES_MAX 8192

/* The sampler's two signals, and faults. */
#define UNDELAYED_SIGNAL_BITS                                                                      \
    (SAMPLE_SIGNAL_BIT | SIGNAL_BIT(33) | SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS))

/* From the linker. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static struct known_file {
    const Elf64_Phdr *headers;
    bool is_listed; /* in the visit that is under way */
} known_files[FILES_MAX];

static size_t known_count;

/* Those in namespaces other than the first, such as an auditor's. */
static unsigned long long files_unlisted_at_start;

static bool has_started;

struct visit {
    enum file_stage stage;
    bool may_call_kernel;
    size_t next; /* of the known files, to be tried first */
    size_t listed;
    unsigned long long loaded; /* in all namespaces */
    bool has_news;
};

/* For gates.c, and for the start-up code of libraries. */
void loading_prepare(void);
void loading_follow_loader(void);
__attribute__((visibility("default"))) void __gmon_start__(void);

static bool holds(const struct linked_file *file, uintptr_t address)
{
    for (size_t i = 0; i < file->header_count; i++) {
        const Elf64_Phdr *header = &file->headers[i];

        if (header->p_type == PT_LOAD && address - file->bias - header->p_vaddr < header->p_memsz)
            return true;
    }
    return false;
}

static void meet_file(const struct visit *visit, const struct linked_file *file)
{
    const char *name = text_file_name(file->path);

    if (!visit->may_call_kernel) {
        listing_note_missed_library();
    } else if (holds(file, _r_debug.r_brk)) {
        if (visit->stage == FILE_IN_USE || !files_hook_loader(file, _r_debug.r_brk))
            listing_note_missed_library();
    } else if (!text_starts_with(name, "libsiteprof") && !text_starts_with(name, "linux-vdso")) {
        files_count_functions(file, visit->stage);
    }
}

/* The loader mostly lists them in the order in which we met them. */
static struct known_file *find_known(struct visit *visit, const Elf64_Phdr *headers)
{
    for (size_t i = 0; i < known_count; i++) {
        struct known_file *known = &known_files[visit->next++ % known_count];

        if (known->headers == headers)
            return known;
    }
    return NULL;
}

static int visit_file(struct dl_phdr_info *info, size_t size, void *argument)
{
    struct linked_file file = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    struct visit *visit = argument;
    struct known_file *known = find_known(visit, file.headers);

    (void)size;
    visit->listed++;
    visit->loaded = info->dlpi_adds - info->dlpi_subs;
    visit->has_news |= !known;
    if (known) {
        known->is_listed = true;
    } else if (known_count == FILES_MAX) {
        listing_note_missed_library();
    } else {
        known_files[known_count++] = (struct known_file){file.headers, true};
        meet_file(visit, &file);
    }
    return 0;
}

static void forget_unloaded(const struct visit *visit)
{
    size_t kept = 0;

    for (size_t i = 0; i < known_count; i++) {
        if (known_files[i].is_listed)
            known_files[kept++] = (struct known_file){known_files[i].headers, false};
        else if (visit->may_call_kernel)
            stubs_remove(known_files[i].headers);
    }
    known_count = kept;
}

static void visit_files(struct visit *visit)
{
    dl_iterate_phdr(visit_file, visit);
    forget_unloaded(visit);
    if (visit->stage != FILE_MAPPED)
        files_unlisted_at_start = visit->loaded - visit->listed;
    if (visit->loaded - visit->listed != files_unlisted_at_start) {
        listing_note_missed_library();
        visit->has_news = true;
    }
}

/* Our own calls are not counted meanwhile, so the program's signal handlers have to wait. */
static void follow_files(enum file_stage stage)
{
    struct visit visit = {.stage = stage, .may_call_kernel = !*siteprof_sampler_services.confined};
    uint64_t mask =
        visit.may_call_kernel ? kernel_change_mask(SIG_BLOCK, ~UNDELAYED_SIGNAL_BITS) : 0;
    bool was_aside = tally_set_aside(true);
    int saved_errno = errno;

    visit_files(&visit);
    if (visit.has_news && visit.may_call_kernel)
        tally_call_locked(sharing_update);
    else if (visit.has_news)
        sharing_update_doubts();
    errno = saved_errno;
    tally_set_aside(was_aside);
    if (visit.may_call_kernel)
        kernel_set_mask(mask);
}

void loading_follow_loader(void)
{
    follow_files(FILE_MAPPED);
}

/* A folder has two links more than it has folders. */
static bool is_only_thread(void)
{
    struct stat status = {0};

    return RAW_SYSCALL(SYS_stat, "/proc/self/task", &status) == 0 && status.st_nlink == 3;
}

/* Comes before the first sample, so its time is part of the program's start. */
void loading_prepare(void)
{
    if (RAW_SYSCALL(SYS_madvise, &tally, sizeof tally, MADV_WIPEONFORK) < 0) {
        tally.is_over = true;
        return;
    }
    listing.head.doubt_of_missing = DOUBT_NOT_FOUND;
    if (wishes_read(environment_find(environ, ENV_FUNCTIONS)))
        follow_files(is_only_thread() ? FILE_RELOCATED : FILE_IN_USE);
}

static void start(enum doubt doubt)
{
    const struct sampler_services *sampler = &siteprof_sampler_services;

    /* A library that needs no libc may start before it. */
    if (has_started || !environ || !sampler)
        return;
    has_started = true;
    listing.head.doubt_of_all = doubt;
    tally_set_aside(true);
    if (sampler->start(siteprof_patch_at_start)) {
        sampler->add_code(AREA_COUNTS,
                          (struct address_range){(uintptr_t)__ehdr_start, (uintptr_t)__etext});
        sampler->add_stubs(stubs_origin_of, stubs_resume_at);
        tally_call_locked(sharing_open);
    }
    tally_set_aside(false);
}

void __gmon_start__(void)
{
    start(DOUBT_NONE);
}

/* A program that was built with -pg has that hook itself. */
__attribute__((constructor)) static void start_late(void)
{
    start(DOUBT_STARTED_LATE);
}

static void note_bypassed(uint16_t index)
{
    listing.functions[index].doubt = DOUBT_CODE_CHANGED;
}

static void check_patches(void)
{
    stubs_find_bypassed(note_bypassed);
    sharing_update();
}

/* Open MPI and UCX put their own jumps into munmap and its kin. */
__attribute__((destructor)) static void finish(void)
{
    if (tally.owner && listing.head.function_count > 0 && !*siteprof_sampler_services.confined)
        tally_call_locked(check_patches);
}
