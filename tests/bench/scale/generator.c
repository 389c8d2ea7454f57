#include "tests/bench/scale/generator.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/metrics.h"
#include <time.h>

#include "common/base/limits.h"

#define LAMMPS "@liblammps.so.0"
#define SPINE                                                                                      \
    "__libc_start_main@libc.so.6 > main > LAMMPS_NS::Input::file" LAMMPS                           \
    " > LAMMPS_NS::Input::execute_command" LAMMPS " > LAMMPS_NS::Run::command" LAMMPS              \
    " > LAMMPS_NS::Verlet::run" LAMMPS
#define SPINE_FUNCTIONS 5 /* the report leaves out the first */
#define FAMILY 5          /* functions: a caller, three that compute and an MPI call */
#define MPI_PLACES 3
#define SNAPSHOT_INTERVAL_S 300
#define TICK_US 160000 /* what the collector has reached after a minute */

/* The jobs began today, so that they are filed in the present month's partitions. */
static uint64_t start_us(void)
{
    static time_t start_s;

    if (!start_s)
        start_s = time(NULL) / 86400 * 86400;
    return (uint64_t)start_s * 1000000;
}

static void *copy_of(const void *data, size_t size)
{
    void *copy = malloc(size);

    if (!copy)
        errx(1, "out of memory");
    return memcpy(copy, data, size);
}

static void add_function(struct simulated *sim, ProfileProcess *process, uint32_t number,
                         double seconds)
{
    uint32_t family = number / FAMILY;
    char stack[1024];
    int length =
        snprintf(stack, sizeof stack, SPINE " > LAMMPS_NS::Modify%u::integrate" LAMMPS, family);
    char *end = stack + length;
    size_t room = sizeof stack - (size_t)length;

    if (number % FAMILY == FAMILY - 1) {
        for (uint32_t place = 0; place < MPI_PLACES; place++) {
            snprintf(end, room,
                     " > MPI_Call%u@libmpi.so.40 > ompi_request_wait_%u@libmpi.so.40"
                     " > opal_progress@libopen-pal.so.40 > mca_btl_vader_poll_%u@mca_btl_vader.so",
                     family, family, place);
            simulated_cpu(sim, process, 0, stack, seconds / MPI_PLACES);
        }
        return;
    }
    if (number % FAMILY > 0)
        snprintf(end, room, " > LAMMPS_NS::PairLJCut%u::compute" LAMMPS, number);
    simulated_cpu(sim, process, 0, stack, seconds);
}

/* The nth function has 1/n^1.5 of the first one's time, roughly. */
static void add_first_rank(struct simulated *sim, ProfileProcess *process, uint32_t functions)
{
    for (uint32_t number = 0; number + SPINE_FUNCTIONS < functions; number++)
        add_function(sim, process, number,
                     GENERATED_RUN_S / 2.5 / ((number + 1) * (1 + number / 8.0)));
}

/* Building each rank from its stacks would take longer than the benchmark, so it is a copy of the
 * first with every time moved by up to a fifth. */
static void vary_rank(const ProfileThread *first, ProfileProcess *process, unsigned *seed)
{
    ProfileThread *thread = copy_of(first, sizeof *first);
    size_t count = first->n_call_step;

    thread->call_step = copy_of(first->call_step, count * sizeof *first->call_step);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        *metric_values(thread, metric) =
            copy_of(*metric_values(first, metric), count * sizeof(uint64_t));
    thread->cpu_us = 0;
    for (size_t i = 0; i < count; i++) {
        thread->call_cpu_us[i] =
            thread->call_cpu_us[i] * (uint64_t)(8000 + rand_r(seed) % 4000) / 10000;
        thread->cpu_us += thread->call_cpu_us[i];
    }
    thread->core_wait_us = (uint64_t)rand_r(seed) % 100000;
    thread->wall_us = thread->cpu_us + thread->core_wait_us;
    process->threads = copy_of(&thread, sizeof(ProfileThread *));
    process->n_threads = 1;
    process->user_us = thread->cpu_us;
    process->end_us = process->start_us + thread->wall_us;
    process->peak_rss_kib = 30000 + (uint64_t)rand_r(seed) % 4000;
}

/* A call of the thread's, as likely as its share of the time. */
static uint32_t draw_call(const ProfileThread *thread, unsigned *seed)
{
    uint64_t place_us = (uint64_t)rand_r(seed) % thread->cpu_us;
    struct sample sample = {0};

    while (sample_next(&sample, thread) && place_us >= sample.values[METRIC_CPU])
        place_us -= sample.values[METRIC_CPU];
    return sample.call;
}

struct timeline {
    ProfileTimeline message;
    uint32_t ticks[LIMIT_TICKS];
    uint64_t rss_kib[LIMIT_TICKS / TICKS_PER_MARK];
    uint64_t io_kib[LIMIT_TICKS / TICKS_PER_MARK];
};

static void add_timeline(ProfileProcess *process, struct timeline *timeline, unsigned *seed)
{
    ProfileTimeline *message = &timeline->message;
    size_t ticks = process->threads[0]->wall_us / TICK_US;

    profile_timeline__init(message);
    message->tick_us = TICK_US;
    message->ticks = timeline->ticks;
    message->rss_kib = timeline->rss_kib;
    message->read_kib = message->written_kib = timeline->io_kib;
    message->n_ticks = ticks < LIMIT_TICKS ? ticks : LIMIT_TICKS;
    message->n_rss_kib = (message->n_ticks + TICKS_PER_MARK - 1) / TICKS_PER_MARK;
    message->n_read_kib = message->n_written_kib = message->n_rss_kib;
    for (size_t i = 0; i < message->n_ticks; i++)
        timeline->ticks[i] = 2 * draw_call(process->threads[0], seed);
    for (size_t i = 0; i < message->n_rss_kib; i++)
        timeline->rss_kib[i] = process->peak_rss_kib;
    process->timeline = message;
}

void generate_profile(const struct shape *shape, uint32_t node, uint32_t step_id, unsigned seed,
                      struct buffer *out)
{
    struct simulated *sim = simulated_create(1, 0, "");
    struct timeline *timelines = calloc(shape->ranks_a_node, sizeof *timelines);
    struct error err;
    char launch[16];

    snprintf(launch, sizeof launch, "%u", step_id);
    if (!timelines)
        errx(1, "out of memory");
    seed = seed * 1000003 + node;
    sim->upload.start_us = start_us();
    for (uint32_t i = 0; i < shape->ranks_a_node; i++) {
        ProfileProcess *process = simulated_rank(sim, "lmp", launch, node * shape->ranks_a_node + i,
                                                 shape->nodes * shape->ranks_a_node);

        process->leader = i > 0;
        if (shape->snapshot)
            process->ending = ENDING__RUNNING;
        process->inputs_hash = process->rank == 0 ? seed + 1ULL : 0;
        process->command = "lmp -in in.lj -log none";
        process->mpi_library = "/usr/lib/libmpi.so.40";
        if (i == 0)
            add_first_rank(sim, process, shape->functions);
        else
            vary_rank(sim->profile.processes[0]->threads[0], process, &seed);
        add_timeline(process, &timelines[i], &seed);
    }
    if (profile_encode(&sim->profile, out, &err) < 0)
        errx(1, "%s", err.text);
    for (uint32_t i = 0; i < shape->ranks_a_node; i++)
        sim->profile.processes[i]->timeline = NULL;
    free(timelines);
    simulated_destroy(sim);
}

void generate_upload(const struct shape *shape, uint32_t node, uint32_t job_id, uint32_t step_id,
                     uint32_t uid, const struct buffer *profile, struct buffer *out)
{
    char node_name[16] = "";
    char user[16];
    struct simulated *sim = simulated_create(job_id, step_id, node_name);
    Upload *upload = &sim->upload;
    struct error err;

    snprintf(node_name, sizeof node_name, "n%05u", node);
    snprintf(user, sizeof user, "user%u", uid);
    upload->cluster = "";
    upload->uid = uid;
    upload->user = user;
    upload->start_us = start_us();
    upload->end_us = upload->start_us + GENERATED_RUN_S * 1000000ULL;
    if (shape->snapshot) {
        upload->final = false;
        upload->sequence = shape->snapshot;
        upload->end_us = upload->start_us + shape->snapshot * (SNAPSHOT_INTERVAL_S * 1000000ULL);
    }
    upload->step_nodes = shape->nodes;
    upload->step_tasks = shape->nodes * shape->ranks_a_node;
    upload->node_tasks = upload->node_cpus = shape->ranks_a_node;
    upload->profile = (ProtobufCBinaryData){profile->size, (uint8_t *)profile->data};
    if (upload_encode(upload, out, &err) < 0)
        errx(1, "%s", err.text);
    simulated_destroy(sim);
}
