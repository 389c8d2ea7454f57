#include "sampler/collector/symbols/kept_files.h"

#include <sys/stat.h>

#include "common/base/clock.h"
#include "sampler/collector/symbols/content_id.h"
#include "sampler/collector/symbols/held_files.h"

#define SMALL_FILE_BYTES (256 * KIB)
#define KEPT_FILES_MAX 512

/* A mebibyte takes 2 ms, so this is 0.05% of the job's CPU time. */
#define HASHED_BYTES_AT_FIRST (2 * MIB)
#define HASHED_BYTES_PER_S (256 * KIB)

void kept_files_add(struct kept_files *kept, uint32_t module, struct lazy_file *file)
{
    int fd = lazy_file_fd(file);
    struct stat status;

    if (fstat(fd, &status) < 0 || (size_t)status.st_size <= SMALL_FILE_BYTES
        || file_would_linger(fd) || kept->list.count >= KEPT_FILES_MAX
        || vector_push(&kept->list, (struct kept_file){module, file, false}) < 0)
        lazy_file_let_go(file);
}

void kept_files_release(struct kept_files *kept)
{
    vector_release(&kept->list);
}

void kept_files_hash(struct kept_files *kept, struct state *state, uint32_t module, int fd,
                     bool is_program)
{
    uint64_t unbudgeted_bytes = 0;

    for (size_t i = 0; !is_program && i < kept->list.count; i++) {
        if (kept->list.items[i].module == module) {
            kept->list.items[i].hash_is_owed = true;
            return;
        }
    }
    state->modules[module].content_id =
        content_id_of(fd, is_program ? &kept->hashed_bytes : &unbudgeted_bytes);
}

static void hash_if_owed(struct kept_files *kept, struct state *state, struct kept_file *one)
{
    int fd = one->hash_is_owed ? lazy_file_fd(one->file) : -1;

    if (fd >= 0)
        state->modules[one->module].content_id = content_id_of(fd, &kept->hashed_bytes);
    one->hash_is_owed = false;
}

/* Returns the CPU time of all. */
static double weigh_modules(const struct state *state, double *cpu_s)
{
    double sum_s = 0;

    for (uint32_t number = 1; number <= state_count(state, TABLE_TIMES); number++) {
        const struct stored_time *time = &state->times[number];
        uint32_t module = state->functions[state->calls[time->call].function].module;
        double seconds = (double)time->values[METRIC_CPU] / NS_PER_S;

        cpu_s[module] += seconds;
        sum_s += seconds;
    }
    return sum_s;
}

static struct kept_file *heaviest_owed(const struct kept_files *kept, const double *cpu_s)
{
    struct kept_file *heaviest = NULL;

    for (size_t i = 0; i < kept->list.count; i++) {
        struct kept_file *one = &kept->list.items[i];

        if (one->hash_is_owed && (!heaviest || cpu_s[one->module] > cpu_s[heaviest->module]))
            heaviest = one;
    }
    return heaviest;
}

void kept_files_hash_owed(struct kept_files *kept, struct state *state)
{
    double *cpu_s = calloc(state_count(state, TABLE_MODULES) + 1UL, sizeof *cpu_s);
    double allowed_bytes;

    if (!cpu_s)
        return;
    allowed_bytes = HASHED_BYTES_AT_FIRST + HASHED_BYTES_PER_S * weigh_modules(state, cpu_s);
    for (struct kept_file *next = heaviest_owed(kept, cpu_s);
         next && (double)kept->hashed_bytes < allowed_bytes; next = heaviest_owed(kept, cpu_s))
        hash_if_owed(kept, state, next);
    free(cpu_s);
}

void kept_files_let_deleted_go(struct kept_files *kept, struct state *state)
{
    for (size_t i = kept->list.count; i-- > 0;) {
        struct kept_file *one = &kept->list.items[i];

        if (lazy_file_is_deleted(one->file)) {
            hash_if_owed(kept, state, one);
            lazy_file_let_go(one->file);
            *one = kept->list.items[--kept->list.count];
        }
    }
}
