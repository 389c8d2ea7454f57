#include "tests/support/simulated.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/python_path.h"
#include "common/base/text.h"
#include "common/format/extension.h"
#include "common/format/metrics.h"

#define FRAME_SEPARATOR " > "

static void *needed(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

#define APPEND(array, count, value)                                                                \
    do {                                                                                           \
        (array) = needed(reallocarray((array), (count) + 1, sizeof(__typeof__(*(array)))));        \
        (array)[(count)++] = (value);                                                              \
    } while (0)

#define INSERT(array, count, at, value)                                                            \
    do {                                                                                           \
        APPEND(array, count, 0);                                                                   \
        memmove((array) + (at) + 1, (array) + (at), ((count)-1 - (at)) * sizeof *(array));         \
        (array)[at] = (value);                                                                     \
    } while (0)

struct simulated *simulated_create(uint32_t job_id, uint32_t step_id, const char *node)
{
    struct simulated *sim = needed(calloc(1, sizeof *sim));

    upload__init(&sim->upload);
    sim->upload.format_version = FORMAT_VERSION;
    sim->upload.cluster = "sim";
    sim->upload.job_id = job_id;
    sim->upload.step_id = step_id;
    sim->upload.node = (char *)node;
    sim->upload.sequence = 1;
    sim->upload.final = true;
    sim->upload.uid = 1000;
    sim->upload.user = "ada";
    sim->upload.start_us = SIMULATED_START_US;
    sim->upload.end_us = SIMULATED_START_US;
    sim->upload.mode = "lite";
    sim->upload.step_nodes = 1;
    sim->upload.job_name = "simulated";
    node_profile__init(&sim->profile);
    sim->profile.format_version = FORMAT_VERSION;
    sim->profile.tells_kin = true;
    sim->profile.rate_hz = SIMULATED_RATE_HZ;
    sim->profile.lowest_rate_hz = SIMULATED_RATE_HZ;
    return sim;
}

static void process_destroy(ProfileProcess *process)
{
    for (size_t i = 0; i < process->n_threads; i++) {
        free(process->threads[i]->call_step);
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            free(*metric_values(process->threads[i], metric));
        free(process->threads[i]);
    }
    free(process->threads);
    free(process);
}

void simulated_destroy(struct simulated *sim)
{
    NodeProfile *profile = &sim->profile;

    for (size_t i = 0; i < profile->n_modules; i++) {
        free(profile->modules[i]->path);
        free(profile->modules[i]);
    }
    for (size_t i = 0; i < profile->n_functions; i++) {
        free(profile->functions[i]->name);
        free(profile->functions[i]);
    }
    for (size_t i = 0; i < profile->n_processes; i++)
        process_destroy(profile->processes[i]);
    free(profile->modules);
    free(profile->functions);
    free(profile->processes);
    free(profile->packages);
    free(profile->call_parent);
    free(profile->call_function);
    buffer_release(&sim->encoded);
    arena_release(&sim->arena);
    free(sim);
}

ProfileProcess *simulated_process(struct simulated *sim, const char *program)
{
    ProfileProcess *process = needed(malloc(sizeof *process));

    profile_process__init(process);
    process->program = (char *)program;
    process->command = (char *)program;
    process->pid = 1000 + sim->profile.n_processes;
    process->task = true;
    process->start_us = sim->upload.start_us;
    process->end_us = sim->upload.start_us;
    process->ending = ENDING__EXIT;
    process->cpu_known = true;
    APPEND(sim->profile.processes, sim->profile.n_processes, process);
    return process;
}

ProfileProcess *simulated_rank(struct simulated *sim, const char *program, const char *launch,
                               uint32_t rank, uint32_t ranks)
{
    ProfileProcess *process = simulated_process(sim, program);
    const ProfileProcess *first = sim->profile.processes[0];

    process->launcher = LAUNCHER__SLURM;
    process->launch = (char *)launch;
    process->rank = rank;
    process->launch_ranks = ranks;
    sim->upload.step_tasks = ranks;
    sim->upload.node_tasks++;
    sim->upload.node_cpus++;
    /* Only the ranks of a node's first run follow a leader, which is enough for large jobs. */
    if (sim->profile.n_processes > 1 && rank - first->rank == sim->profile.n_processes - 1
        && strcmp(first->program, program) == 0 && strcmp(first->launch, launch) == 0)
        process->leader = 1;
    return process;
}

void simulated_python(struct simulated *sim, ProfileProcess *process, const char *version)
{
    ProfileInterpreter interpreter = PROFILE_INTERPRETER__INIT;

    interpreter.language = "Python";
    interpreter.version = (char *)version;
    interpreter.frames_read = true;
    if (extension_add(&process->base, &interpreter.base, &sim->arena) < 0)
        abort();
}

void simulated_package(struct simulated *sim, const char *name, const char *version)
{
    ProfilePackage *package = needed(arena_array(&sim->arena, 1, sizeof *package));

    profile_package__init(package);
    package->language = "Python";
    package->name = (char *)name;
    package->version = (char *)version;
    APPEND(sim->profile.packages, sim->profile.n_packages, package);
}

static char *keep_text(struct simulated *sim, const char *text, size_t length)
{
    return memcpy(needed(arena_array(&sim->arena, length + 1, 1)), text, length);
}

static ProfileSource *python_source(struct simulated *sim, const char *path)
{
    static const ProfileSource__Role roles[] = {
        [PYTHON_OWN] = PROFILE_SOURCE__ROLE__OWN,
        [PYTHON_GENERATED] = PROFILE_SOURCE__ROLE__GENERATED,
        [PYTHON_PACKAGE] = PROFILE_SOURCE__ROLE__PACKAGE,
        [PYTHON_STANDARD] = PROFILE_SOURCE__ROLE__STANDARD,
    };
    ProfileSource *source = needed(arena_array(&sim->arena, 1, sizeof *source));
    const char *within;
    enum python_place place = python_place_of(path, &within);

    profile_source__init(source);
    source->language = "Python";
    source->file = keep_text(sim, path, strlen(path));
    source->library = place == PYTHON_OWN ? (char *)text_file_name(source->file)
                                          : keep_text(sim, within, strcspn(within, "/."));
    source->role =
        strcmp(path, SIMULATED_IMPORTER) == 0 ? PROFILE_SOURCE__ROLE__IMPORTER : roles[place];
    for (uint32_t i = 0; place == PYTHON_PACKAGE && i < sim->profile.n_packages; i++) {
        if (strcmp(sim->profile.packages[i]->name, source->library) == 0)
            source->package = i + 1;
    }
    return source;
}

static uint32_t module_number(NodeProfile *profile, const char *path)
{
    ProfileModule *module;

    for (size_t i = 0; i < profile->n_modules; i++) {
        if (strcmp(profile->modules[i]->path, path) == 0)
            return i + 1;
    }
    module = needed(malloc(sizeof *module));
    profile_module__init(module);
    module->path = needed(strdup(path));
    APPEND(profile->modules, profile->n_modules, module);
    return profile->n_modules;
}

/* `library` is NULL for the program's own code. */
static uint32_t function_index(struct simulated *sim, const char *name, const char *library,
                               const char *program)
{
    NodeProfile *profile = &sim->profile;
    bool cut = strcmp(name, "CUT") == 0;
    bool python = library && fnmatch("*.py", library, 0) == 0;
    uint32_t module = cut || python ? 0 : module_number(profile, library ?: program);
    ProfileFunction *function;

    for (size_t i = 0; i < profile->n_functions; i++) {
        function = profile->functions[i];
        if (function->module == module && strcmp(function->name, name) == 0)
            return i;
    }
    function = needed(malloc(sizeof *function));
    profile_function__init(function);
    function->name = needed(strdup(name));
    function->module = module;
    function->source = python ? python_source(sim, library) : NULL;
    if (cut)
        function->kind = FUNCTION_KIND__CUT;
    else if (strstr(name, "+0x"))
        function->kind = FUNCTION_KIND__UNNAMED;
    APPEND(profile->functions, profile->n_functions, function);
    return profile->n_functions - 1;
}

static uint32_t call_number(NodeProfile *profile, uint32_t parent, uint32_t function)
{
    for (size_t i = parent; i < profile->n_call_parent; i++) {
        if (profile->call_parent[i] == parent && profile->call_function[i] == function)
            return i + 1;
    }
    APPEND(profile->call_parent, profile->n_call_parent, parent);
    APPEND(profile->call_function, profile->n_call_function, function);
    return profile->n_call_parent;
}

static uint32_t innermost_call(struct simulated *sim, const char *program, const char *stack)
{
    char *copy = needed(strdup(stack));
    uint32_t call = 0;

    for (char *frame = copy, *next; frame; frame = next) {
        char *library;

        next = strstr(frame, FRAME_SEPARATOR);
        if (next) {
            *next = '\0';
            next += strlen(FRAME_SEPARATOR);
        }
        library = strchr(frame, '@');
        if (library)
            *library++ = '\0';
        call = call_number(&sim->profile, call, function_index(sim, frame, library, program));
    }
    free(copy);
    return call;
}

static ProfileThread *thread_at(ProfileProcess *process, size_t index)
{
    while (process->n_threads <= index) {
        ProfileThread *thread = needed(malloc(sizeof *thread));

        profile_thread__init(thread);
        thread->core_wait_known = true;
        thread->threads = 1;
        APPEND(process->threads, process->n_threads, thread);
    }
    return process->threads[index];
}

/* Returns the place of `call` in the thread's lists, which stay in rising order. */
static size_t place_of_call(ProfileThread *thread, uint32_t call)
{
    uint32_t before = 0;
    size_t at = 0;

    for_each_sample(sample, thread) {
        if (sample.call == call)
            return at;
        if (sample.call > call)
            break;
        before = sample.call;
        at++;
    }
    INSERT(thread->call_step, thread->n_call_step, at, call - before);
    if (at + 1 < thread->n_call_step)
        thread->call_step[at + 1] -= call - before;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        INSERT(*metric_values(thread, metric), *metric_length(thread, metric), at, 0);
    return at;
}

static void spend(struct simulated *sim, ProfileProcess *process, ProfileThread *thread,
                  const char *stack, uint64_t cpu_us, uint64_t blocked_us)
{
    if (*stack) {
        size_t at = place_of_call(thread, innermost_call(sim, process->program, stack));
        uint64_t samples = cpu_us * SIMULATED_RATE_HZ / 1000000;

        thread->call_cpu_us[at] += cpu_us;
        thread->call_blocked_us[at] += blocked_us;
        thread->samples += samples;
        thread->blocked_samples += blocked_us * SIMULATED_RATE_HZ / 1000000;
        if (strncmp(stack, "CUT", strlen("CUT")) == 0)
            thread->stacks_cut += samples;
    }
    thread->cpu_us += cpu_us;
    thread->wall_us += cpu_us + blocked_us;
    process->user_us += cpu_us;
    if (process->end_us < process->start_us + thread->wall_us)
        process->end_us = process->start_us + thread->wall_us;
    if (sim->upload.end_us < process->end_us)
        sim->upload.end_us = process->end_us;
}

void simulated_cpu(struct simulated *sim, ProfileProcess *process, size_t thread, const char *stack,
                   double seconds)
{
    spend(sim, process, thread_at(process, thread), stack, llround(seconds * 1e6), 0);
}

void simulated_blocked(struct simulated *sim, ProfileProcess *process, size_t thread,
                       const char *stack, double seconds)
{
    spend(sim, process, thread_at(process, thread), stack, 0, llround(seconds * 1e6));
}

const Upload *simulated_upload(struct simulated *sim)
{
    buffer_release(&sim->encoded);
    if (profile_encode(&sim->profile, &sim->encoded, NULL) < 0)
        abort();
    sim->upload.profile.data = (uint8_t *)sim->encoded.data;
    sim->upload.profile.len = sim->encoded.size;
    return &sim->upload;
}
