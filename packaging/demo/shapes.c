#include "packaging/demo/shapes.h"

#define MPI "/opt/sim/openmpi/lib/libmpi.so.40"
#define OPENMP "/opt/sim/lib/libgomp.so.1"
#define PACKAGES "/opt/sim/lib/python3.11/site-packages/"
#define OPENBLAS "/opt/sim/lib/libopenblas.so.0"

#define SHAPES 4
#define MESHER_RANKS 8
#define SEISMIC_RANKS 2
#define SEISMIC_THREADS 4
#define DOCK_TASKS 24
#define DOCK_AT_ONCE 4

static ProfileProcess *add_mpi_rank(struct simulated *sim, const char *program, char *command,
                                    uint32_t rank, uint32_t ranks)
{
    ProfileProcess *process = simulated_rank(sim, program, "step:0", rank, ranks);

    process->command = command;
    process->mpi_library = MPI;
    return process;
}

static void fill_with_sleeping_ranks(struct simulated *sim, double pace)
{
    for (uint32_t rank = 0; rank < MESHER_RANKS; rank++) {
        ProfileProcess *process =
            add_mpi_rank(sim, "sim-mesher", "sim-mesher hull.stl", rank, MESHER_RANKS);

        simulated_cpu(sim, process, 0, "main > refine_cells", 300 * pace);
        if (rank == 0)
            simulated_cpu(sim, process, 0, "main > stitch_mesh", 900 * pace);
        else
            simulated_blocked(sim, process, 0, "main > MPI_Finalize@" MPI, 900 * pace);
    }
}

static void fill_with_threads(struct simulated *sim, double pace)
{
    for (uint32_t rank = 0; rank < SEISMIC_RANKS; rank++) {
        ProfileProcess *process =
            add_mpi_rank(sim, "sim-seismic", "sim-seismic basin.par", rank, SEISMIC_RANKS);

        simulated_cpu(sim, process, 0,
                      "main > propagate > GOMP_parallel@" OPENMP " > propagate._omp_fn.0",
                      1500 * pace);
        simulated_cpu(sim, process, 0, "main > swap_edges > MPI_Sendrecv@" MPI, 100 * pace);
        for (size_t thread = 1; thread < SEISMIC_THREADS; thread++) {
            simulated_cpu(sim, process, thread,
                          "gomp_thread_start@" OPENMP " > propagate._omp_fn.0", 900 * pace);
            simulated_cpu(sim, process, thread,
                          "gomp_thread_start@" OPENMP " > gomp_barrier_wait_end@" OPENMP,
                          700 * pace);
        }
    }
    sim->upload.node_cpus = SEISMIC_RANKS * SEISMIC_THREADS;
}

static void fill_with_farm(struct simulated *sim, double pace)
{
    double task_s = 200 * pace;

    for (uint32_t task = 0; task < DOCK_TASKS; task++) {
        ProfileProcess *process = simulated_process(sim, "sim-dock");
        uint32_t round = task / DOCK_AT_ONCE;

        process->task = false;
        process->command = "sim-dock ligands.sdf";
        process->start_us += (uint64_t)(round * (task_s + 1) * 1e6);
        simulated_cpu(sim, process, 0, "main > search_poses > score_pose",
                      task == DOCK_TASKS - 1 ? 5 * task_s : task_s);
    }
    sim->upload.node_cpus = DOCK_AT_ONCE;
}

static void fill_with_python(struct simulated *sim, double pace)
{
    static const char *const numpy_versions[] = {"1.26.4", "2.1.3"};
    ProfileProcess *process = simulated_rank(sim, "sim-train.py", "step:0", 0, 1);

    process->command = "python3 sim-train.py samples.csv";
    simulated_python(sim, process, "3.11.9");
    simulated_package(sim, "pandas", "2.2.3");
    simulated_package(sim, "numpy", numpy_versions[sim->upload.job_id / SHAPES % 2]);
    simulated_cpu(sim, process, 0, "main@sim-train.py > make_features@sim-train.py", 1500 * pace);
    simulated_cpu(sim, process, 0,
                  "main@sim-train.py > DataFrame.merge@" PACKAGES "pandas/core/frame.py",
                  900 * pace);
    simulated_cpu(sim, process, 0,
                  "main@sim-train.py > fit@sim-train.py > numpy.linalg.multi_dot@" PACKAGES
                  "numpy/linalg/linalg.py > cblas_dgemm@" OPENBLAS,
                  1200 * pace);
}

void shapes_fill(struct simulated *sim, unsigned turn, double pace)
{
    static void (*const fillers[SHAPES])(struct simulated *, double) = {
        fill_with_sleeping_ranks, fill_with_threads, fill_with_farm, fill_with_python};

    fillers[turn % SHAPES](sim, pace);
}
