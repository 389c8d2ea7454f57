/* What a debugger needs: the pid of a process that lives, and the core file of one that crashed. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/format/extension.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/debugger/core_file.h"

#define SEARCHES_MAX 256 /* in one snapshot */
#define FOLDER_BYTES 512

struct debugger_record {
    uint32_t pid; /* as we know it, while it lives */
    bool cores_forbidden;

    /* Texts, of a process that did not exit by itself. */
    uint32_t folder;
    uint32_t program;
};

/* A program may change its folder often, so only the last one goes into the state. */
struct debugger_memory {
    char folder[FOLDER_BYTES];
};

static void look_at(const struct active_probe *self, const struct watch *watch, pid_t pid)
{
    struct debugger_record *record = probe_record(self, watch->number);
    struct debugger_memory *memory = probe_memory(self, watch);
    char folder[FOLDER_BYTES];
    struct rlimit limit;
    char link[32];
    ssize_t length;

    snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    length = readlink(link, folder, sizeof folder);
    if (length > 0 && length < FOLDER_BYTES)
        *(char *)mempcpy(memory->folder, folder, (size_t)length) = '\0';
    if (prlimit(pid, RLIMIT_CORE, NULL, &limit) == 0)
        record->cores_forbidden = limit.rlim_cur == 0;
}

static void poll_process(const struct active_probe *self, struct watch *watch)
{
    struct debugger_record *record = probe_record(self, watch->number);

    record->pid = (uint32_t)watch->pid;
    look_at(self, watch, watch->pid);
}

/* One that ended before any poll has most likely kept what it inherited. */
static void note_end(const struct active_probe *self, struct watch *watch)
{
    struct debugger_record *record = probe_record(self, watch->number);
    const struct debugger_memory *memory = probe_memory(self, watch);

    if (watch->header->exited || watch->replaced)
        return;
    if (!record->pid && watch->info.pid_namespace == self->collector->pid_namespace)
        look_at(self, watch, (pid_t)watch->info.parent_pid);
    record->folder = state_add_text(self->collector->state, memory->folder);
    record->program = state_add_text(self->collector->state, watch->info.executable);
}

static bool dumps_core(uint32_t signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL
           || signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS || signal == SIGQUIT;
}

static bool has_crashed(const ProfileProcess *process)
{
    return process->crash_signal
           || (process->ending == ENDING__SIGNAL && dumps_core(process->ending_code));
}

struct search {
    struct core_naming naming;
    const char *handler;
    unsigned count;
    char path[PATH_MAX];
};

static void describe_core(const struct active_probe *self, size_t number,
                          const ProfileProcess *process, struct search *search,
                          ProfileDebugger *message)
{
    const struct debugger_record *record = probe_record(self, number);
    const struct state *state = self->collector->state;
    struct dead_process dead = {state_text(state, record->folder), process->pid,
                                (time_t)(process->start_us * NS_PER_US / NS_PER_S)};

    if (search->count++ == 0) {
        core_naming_read(&search->naming);
        search->handler = core_naming_handler(&search->naming);
    }
    message->crashed = true;
    message->program = (char *)state_text(state, record->program);
    message->cores_forbidden = record->cores_forbidden;
    if (search->handler)
        message->core_handler = (char *)search->handler;
    else if (core_file_find(&search->naming, &dead, search->path))
        message->core_file = search->path;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    struct search search = {0};

    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct debugger_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];
        ProfileDebugger message = PROFILE_DEBUGGER__INIT;

        if (has_crashed(process) && !process->brief_tasks && search.count < SEARCHES_MAX)
            describe_core(self, i + 1, process, &search, &message);
        else if (process->ending != ENDING__RUNNING)
            continue;
        message.pid = record->pid ?: (message.crashed ? process->pid : 0);
        if (extension_add(&process->base, &message.base, arena) < 0)
            return false;
    }
    return true;
}

const struct probe debugger_probe = {
    .process_bytes = sizeof(struct debugger_memory),
    .record_bytes = sizeof(struct debugger_record),
    .on_poll = poll_process,
    .on_end = note_end,
    .to_snapshot = describe,
};
