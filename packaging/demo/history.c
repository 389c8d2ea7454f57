/* Posts four months of simulated jobs to the server in $SITEPROF_CONF: history [SEED]
 *
 * Every user, program and node is named "sim-...", and the jobs' ids begin at 900001. The story:
 * - sim-qchem gets a faster BLAS on day 45;
 * - a build of sim-md is slower from day 55 until day 80, and its rank 0 always has more to do;
 * - libsimfft is swapped for a slower build on day 95, which hits three series and three users;
 * - a slower build of sim-cfd comes on day 100, and a study shows where it stops scaling;
 * - sim-n07 computes a quarter slower than the other nodes;
 * - the hottest loop is scalar in sim-climate, and has SSE's vectors in sim-md;
 * - sim-fay runs the jobs of other shapes that shapes.h lists. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/site/client.h"
#include "packaging/demo/shapes.h"
#include "tests/support/simulated_loops.h"

#define DAYS 120
#define DAY_US 86400000000ULL
#define FIRST_JOB 900001
#define FIRST_UID 60001
#define NODES 16
#define SLOW_NODE 7
#define SLOW_NODE_FACTOR 1.25
#define RANKS_MAX 64
#define PARTS_MAX 5
#define SHAPES_GAP_DAYS 6
#define LOOP_SHARE 0.9 /* of its function's time */
#define PATIENCE_MS 60000

#define FFT "/opt/sim/lib/libsimfft.so.3"
#define BLAS "/opt/sim/lib/libblas.so.3"
#define MPI "/opt/sim/openmpi/lib/libmpi.so.40"
#define HDF5 "/opt/sim/lib/libhdf5.so.103"

struct part {
    const char *stack;
    double core_s; /* shared among the ranks */
};

struct program {
    const char *name;
    const char *wait;  /* where the ranks wait for the slowest */
    double exchange_s; /* in that call, for each doubling of the ranks */
    double skew;       /* rank 0's extra share of the first part */
    struct part parts[PARTS_MAX];
};

static const struct program ocean = {"sim-ocean",
                                     "main > step > exchange_halos > MPI_Waitall@" MPI,
                                     40,
                                     0.02,
                                     {{"main > step > advect_tracers", 14000},
                                      {"main > step > solve_pressure > fft_execute@" FFT, 9000},
                                      {"main > step > vertical_mixing", 5000},
                                      {"main > write_output > H5Dwrite@" HDF5, 900}}};
static const struct program climate = {"sim-climate",
                                       "main > couple > MPI_Allreduce@" MPI,
                                       70,
                                       0.2,
                                       {{"main > physics > radiation", 30000},
                                        {"main > dynamics > to_spectral > fft_execute@" FFT, 22000},
                                        {"main > physics > convection", 9000},
                                        {"main > write_history > H5Dwrite@" HDF5, 4000}}};
static const struct program md = {
    "sim-md",
    "main > integrate > reverse_comm > MPI_Send@" MPI,
    10,
    0.9,
    {{"main > integrate > pair_force", 9000}, {"main > integrate > build_neighbors", 3500}}};
static const struct program qchem = {
    "sim-qchem",
    "main > scf > MPI_Bcast@" MPI,
    25,
    0,
    {{"main > scf > build_fock > dgemm_@" BLAS, 12000}, {"main > scf > two_electron", 6000}}};
static const struct program cfd = {
    "sim-cfd",
    "main > iterate > residual_norm > MPI_Allreduce@" MPI,
    45,
    0,
    {{"main > iterate > smooth", 7000}, {"main > iterate > assemble_fluxes", 4000}}};

static const char *const users[] = {"sim-ada", "sim-bo", "sim-cy", "sim-dee", "sim-eli", "sim-fay"};

/* Jobs that one user submits again and again. */
static const struct campaign {
    unsigned user;
    const struct program *program;
    const char *input;
    uint32_t ranks;
    uint32_t nodes;
    unsigned gap_days;
} campaigns[] = {
    {0, &ocean, "atlantic.nml", 16, 2, 3}, {1, &ocean, "atlantic.nml", 16, 2, 4},
    {1, &ocean, "arctic.nml", 8, 1, 3},    {2, &climate, "control.nml", 32, 2, 3},
    {3, &md, "membrane.in", 8, 1, 3},      {4, &qchem, "benzene.inp", 8, 2, 4},
    {4, &cfd, "wing.cfg", 16, 2, 3},       {2, &cfd, "duct.cfg", 2, 1, 25},
    {2, &cfd, "duct.cfg", 4, 1, 25},       {2, &cfd, "duct.cfg", 8, 1, 25},
    {2, &cfd, "duct.cfg", 16, 2, 25},      {2, &cfd, "duct.cfg", 32, 4, 25},
    {2, &cfd, "duct.cfg", 64, 4, 25},
};

/* For these days `file` is another build, in which `function` takes `factor` times as long. */
static const struct rebuild {
    const char *file;
    const char *function;
    double factor;
    unsigned from_day;
    unsigned until_day;
} rebuilds[] = {
    {BLAS, "dgemm_", 0.6, 45, DAYS},
    {"sim-md", "build_neighbors", 2.2, 55, 80},
    {FFT, "fft_execute", 1.8, 95, DAYS},
    {"sim-cfd", "assemble_fluxes", 1.7, 100, DAYS},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct job_plan {
    const struct campaign *campaign;
    uint32_t id;
    unsigned day;
    uint64_t start_us;
    uint32_t first_node;
    double seconds[RANKS_MAX][PARTS_MAX];
    double total_s;
};

static double jitter(double deviation)
{
    return exp(deviation * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48()));
}

static const struct rebuild *rebuild_on(unsigned day, const char *text, bool by_file)
{
    for (const struct rebuild *one = rebuilds; one < rebuilds + COUNT(rebuilds); one++) {
        if (day >= one->from_day && day < one->until_day
            && strstr(text, by_file ? one->file : one->function))
            return one;
    }
    return NULL;
}

static uint32_t node_of(const struct job_plan *job, uint32_t rank)
{
    return (job->first_node + rank * job->campaign->nodes / job->campaign->ranks) % NODES + 1;
}

static void plan_times(struct job_plan *job)
{
    const struct program *program = job->campaign->program;
    uint32_t ranks = job->campaign->ranks;
    double pace = jitter(0.015) / ranks;

    for (uint32_t rank = 0; rank < ranks; rank++) {
        double speed = node_of(job, rank) == SLOW_NODE ? SLOW_NODE_FACTOR : 1;
        double sum_s = program->exchange_s * log2(ranks);

        for (size_t i = 0; program->parts[i].stack; i++) {
            const struct rebuild *rebuild = rebuild_on(job->day, program->parts[i].stack, false);

            job->seconds[rank][i] = program->parts[i].core_s * pace * speed * jitter(0.01)
                                    * (rebuild ? rebuild->factor : 1)
                                    * (rank == 0 && i == 0 ? 1 + program->skew : 1);
            sum_s += job->seconds[rank][i];
        }
        job->total_s = fmax(job->total_s, sum_s);
    }
}

static char *modules_of(const struct program *program, unsigned day)
{
    if (program != &ocean && program != &climate)
        return "gcc/12:openmpi/4.1";
    return rebuild_on(day, FFT, true) ? "gcc/12:openmpi/4.1:simfft/3.4"
                                      : "gcc/12:openmpi/4.1:simfft/3.3";
}

/* The site installed these programs, so their users get no advice on building them. */
static void add_loop(struct simulated *sim, ProfileProcess *process, const struct program *program,
                     double seconds)
{
    static const struct {
        const struct program *program;
        const char *function; /* its first part */
        ProfileLoops__Work work;
    } widths[] = {{&climate, "radiation", PROFILE_LOOPS__WORK__FLOAT_SCALAR},
                  {&md, "pair_force", PROFILE_LOOPS__WORK__FLOAT_128},
                  {&ocean, "advect_tracers", PROFILE_LOOPS__WORK__FLOAT_256}};
    struct simulated_loop loop;

    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        if (widths[i].program != program)
            continue;
        sim->profile.instruction_set = INSTRUCTION_SET__AVX2;
        simulated_loop_init(&loop, sim, widths[i].function, widths[i].work, LOOP_SHARE * seconds);
        loop.code.users_own = false;
        simulated_loop_add(&loop, sim, process);
    }
}

static void add_rank(struct simulated *sim, const struct job_plan *job, uint32_t rank,
                     char *command)
{
    const struct program *program = job->campaign->program;
    ProfileProcess *process =
        simulated_rank(sim, program->name, "step:0", rank, job->campaign->ranks);
    double wait_s = job->total_s;

    process->command = command;
    process->mpi_library = MPI;
    process->peak_rss_kib = (uint64_t)(8e6 / job->campaign->ranks * jitter(0.05));
    if (rank == 0) {
        process->inputs_hash = hash_text(0, job->campaign->input);
        process->loaded_modules = modules_of(program, job->day);
    }
    for (size_t i = 0; program->parts[i].stack; i++) {
        simulated_cpu(sim, process, 0, program->parts[i].stack, job->seconds[rank][i]);
        wait_s -= job->seconds[rank][i];
    }
    simulated_cpu(sim, process, 0, program->wait, wait_s);
    add_loop(sim, process, program, job->seconds[rank][0]);
}

static void post(struct client *client, struct simulated *sim, unsigned day)
{
    uint64_t build_ids[2 * PARTS_MAX];
    struct buffer body = {0};
    struct reply reply = {0};
    struct error err;

    for (size_t i = 0; i < sim->profile.n_modules; i++) {
        ProfileModule *module = sim->profile.modules[i];

        build_ids[i] = hash_text(rebuild_on(day, module->path, true) != NULL, module->path);
        module->build_id = (ProtobufCBinaryData){sizeof *build_ids, (uint8_t *)&build_ids[i]};
    }
    if (upload_encode(simulated_upload(sim), &body, &err) < 0
        || client_request(client, "/api/v1/uploads", &body, deadline_in(PATIENCE_MS), &reply, &err)
               < 0)
        errx(1, "%s", err.text);
    buffer_release(&reply.body);
    buffer_release(&body);
}

static struct simulated *create_node(const char *cluster, uint32_t id, unsigned user,
                                     uint64_t start_us, const char *node)
{
    struct simulated *sim = simulated_create(id, 0, node);

    sim->upload.cluster = (char *)cluster;
    sim->upload.user = (char *)users[user];
    sim->upload.uid = FIRST_UID + user;
    sim->upload.start_us = sim->upload.end_us = start_us;
    sim->profile.cpu_model = "Simulated CPU";
    sim->profile.kernel = "6.1.0-simulated";
    return sim;
}

static void post_job(struct client *client, const char *cluster, const struct job_plan *job)
{
    const struct campaign *campaign = job->campaign;
    uint32_t ranks_a_node = campaign->ranks / campaign->nodes;
    char command[64];
    char node[16];

    snprintf(command, sizeof command, "%s %s", campaign->program->name, campaign->input);
    for (uint32_t first = 0; first < campaign->ranks; first += ranks_a_node) {
        struct simulated *sim = create_node(cluster, job->id, campaign->user, job->start_us, node);

        snprintf(node, sizeof node, "sim-n%02u", node_of(job, first));
        sim->upload.step_nodes = campaign->nodes;
        for (uint32_t rank = first; rank < first + ranks_a_node; rank++)
            add_rank(sim, job, rank, command);
        post(client, sim, job->day);
        simulated_destroy(sim);
    }
}

/* The shapes take turns. Returns the next job's id. */
static uint32_t post_other_shapes(struct client *client, const char *cluster, uint32_t id,
                                  uint64_t first_us)
{
    for (unsigned turn = 0; turn < DAYS / SHAPES_GAP_DAYS; turn++) {
        unsigned day = turn * SHAPES_GAP_DAYS + SHAPES_GAP_DAYS - 2;
        struct simulated *sim =
            create_node(cluster, id++, COUNT(users) - 1, first_us + day * DAY_US, "sim-n01");

        shapes_fill(sim, turn, jitter(0.015));
        post(client, sim, day);
        simulated_destroy(sim);
    }
    return id;
}

int main(int argc, char **argv)
{
    uint64_t first_us = clock_epoch_us() - DAYS * DAY_US;
    uint32_t id = FIRST_JOB;
    uint64_t seed = 1;
    struct config *config;
    struct client *client;
    struct error err;

    if (argc > 2 || (argc == 2 && !text_to_number(argv[1], UINT32_MAX, &seed)))
        errx(2, "usage: history [SEED]");
    if (!(config = config_load(NULL, &err)) || !(client = client_create(config, &err)))
        errx(1, "%s", err.text);
    srand48((long)seed);
    for (unsigned day = 0; day < DAYS; day++) {
        for (size_t i = 0; i < COUNT(campaigns); i++) {
            struct job_plan job = {.campaign = &campaigns[i], .id = id, .day = day};

            if ((day + i) % campaigns[i].gap_days != 0)
                continue;
            job.start_us = first_us + day * DAY_US + (uint64_t)(drand48() * DAY_US / 2);
            job.first_node = (uint32_t)(drand48() * NODES);
            plan_times(&job);
            post_job(client, config->cluster, &job);
            id++;
        }
    }
    id = post_other_shapes(client, config->cluster, id, first_us);
    printf("Posted %u simulated jobs of the last %d days.\n", id - FIRST_JOB, DAYS);
    client_destroy(client);
    config_destroy(config);
    return 0;
}
