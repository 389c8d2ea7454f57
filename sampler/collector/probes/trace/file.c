#include "sampler/collector/probes/trace/file.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/text.h"

#define THREAD_STACK_BYTES (256 * KIB)
#define OWN_DESCRIPTORS "/proc/thread-self/fd"

/* A step's last profile is due within 2.5 s. Patience that was used comes back slowly. */
#define PATIENCE_NS (700 * NS_PER_MS)
#define PATIENCE_RETURNS_SLOWER 10
#define HUNG_NS (2 * NS_PER_S)

struct trace_file {
    struct trace_folder folder; /* the thread's */

    /* The collector's. */
    uint64_t memory_bytes;
    uint64_t patience_ns;
    uint64_t waited_until_ns;

    /* Under the lock, which nobody holds across a call that can hang. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct trace_parcel *first; /* it stays there while it is being written */
    struct trace_parcel *last;
    struct trace_parcel *written;
    uint64_t waiting_bytes;
    uint64_t busy_since_ns;
    struct trace_file_status status;
    bool abandoned; /* by the collector, so the thread frees all this */
};

struct trace_parcel *trace_parcel_destroy(struct trace_parcel *parcel)
{
    struct trace_parcel *next = parcel->next;

    buffer_release(&parcel->packed);
    vector_release(&parcel->shares);
    free(parcel);
    return next;
}

static void free_file(struct trace_file *file)
{
    while (file->first)
        file->first = trace_parcel_destroy(file->first);
    while (file->written)
        file->written = trace_parcel_destroy(file->written);
    trace_folder_close(&file->folder);
    free(file);
}

static void finish_first(struct trace_file *file, bool written)
{
    struct trace_parcel *parcel = file->first;

    file->first = parcel->next;
    file->waiting_bytes -= parcel->packed.size;
    file->busy_since_ns = clock_ns(CLOCK_MONOTONIC);
    file->status = file->folder.status;
    file->status.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    buffer_release(&parcel->packed);
    if (written) {
        parcel->next = file->written;
        file->written = parcel;
    } else {
        trace_parcel_destroy(parcel);
    }
    pthread_cond_broadcast(&file->changed);
}

/* Closing a file on NFS or FUSE waits for the server, so the collector's children must not inherit
 * ours. Nor may this thread hold on to the collector's files. */
static void take_own_descriptors(void)
{
    const struct dirent *entry;
    DIR *inherited;
    uint64_t fd;

    if (access(OWN_DESCRIPTORS, R_OK) < 0 || unshare(CLONE_FILES) < 0
        || !(inherited = opendir(OWN_DESCRIPTORS)))
        return;
    while ((entry = readdir(inherited))) {
        if (text_to_number(entry->d_name, INT_MAX, &fd) && fd != STDERR_FILENO
            && (int)fd != dirfd(inherited))
            close((int)fd);
    }
    closedir(inherited);
}

static void *write_parcels(void *argument)
{
    struct trace_file *file = argument;

    take_own_descriptors();
    pthread_mutex_lock(&file->lock);
    while (!file->abandoned) {
        const struct trace_parcel *parcel = file->first;
        bool written;

        if (!parcel) {
            pthread_cond_wait(&file->changed, &file->lock);
            continue;
        }
        pthread_mutex_unlock(&file->lock);
        written = trace_folder_write(&file->folder, &parcel->packed, parcel->is_mpi);
        pthread_mutex_lock(&file->lock);
        finish_first(file, written);
    }
    pthread_mutex_unlock(&file->lock);
    free_file(file);
    return NULL;
}

static bool start_thread(struct trace_file *file)
{
    pthread_attr_t attributes;
    pthread_t thread;
    bool started;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    started = pthread_create(&thread, &attributes, write_parcels, file) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

struct trace_file *trace_file_create(const struct trace_file_plan *plan)
{
    struct trace_file *file = calloc(1, sizeof *file);
    pthread_condattr_t monotonic;

    if (!file)
        return NULL;
    trace_folder_init(&file->folder, plan);
    file->status = file->folder.status;
    file->memory_bytes = plan->memory_bytes;
    pthread_mutex_init(&file->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&file->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (start_thread(file))
        return file;
    free_file(file);
    return NULL;
}

void trace_file_destroy(struct trace_file *file)
{
    if (!file)
        return;
    pthread_mutex_lock(&file->lock);
    file->abandoned = true;
    pthread_cond_broadcast(&file->changed);
    pthread_mutex_unlock(&file->lock);
}

void trace_file_add(struct trace_file *file, struct trace_parcel *parcel)
{
    pthread_mutex_lock(&file->lock);
    if (file->first) {
        file->last->next = parcel;
    } else {
        file->first = parcel;
        file->busy_since_ns = clock_ns(CLOCK_MONOTONIC);
    }
    file->last = parcel;
    file->waiting_bytes += parcel->packed.size;
    pthread_cond_broadcast(&file->changed);
    pthread_mutex_unlock(&file->lock);
}

struct trace_parcel *trace_file_poll(struct trace_file *file, struct trace_file_status *status)
{
    struct trace_parcel *written;

    pthread_mutex_lock(&file->lock);
    *status = file->status;
    status->has_room = file->waiting_bytes < file->memory_bytes;
    status->is_idle = !file->first;
    written = file->written;
    file->written = NULL;
    pthread_mutex_unlock(&file->lock);
    return written;
}

void trace_file_await(struct trace_file *file)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t regained_ns = (now_ns - file->waited_until_ns) / PATIENCE_RETURNS_SLOWER;
    uint64_t deadline_ns = now_ns + lesser(file->patience_ns + regained_ns, PATIENCE_NS);
    struct timespec deadline = {(time_t)(deadline_ns / NS_PER_S), (long)(deadline_ns % NS_PER_S)};

    pthread_mutex_lock(&file->lock);
    while (file->first && now_ns < file->busy_since_ns + HUNG_NS
           && pthread_cond_timedwait(&file->changed, &file->lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&file->lock);
    file->waited_until_ns = clock_ns(CLOCK_MONOTONIC);
    file->patience_ns = excess(deadline_ns, file->waited_until_ns);
}
