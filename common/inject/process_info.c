/* Files are opened through syscall(), so that other preloaded libraries (I/O profilers, sanitizers)
 * neither count them nor take their locks in a signal handler. */
#include "common/inject/process_info.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/inject/environment.h"

/* With no collector at work, files must not pile up for ever. A folder's size tells how many it
 * holds: tmpfs counts 20 bytes for each. */
#define FOLDER_SIZE_LIMIT (20L * 32768)

#define TELLING_PID_LEAST 1000
#define UNKNOWN_NAMESPACE 1

static size_t append_text(char *to, size_t size, size_t used, const char *text)
{
    while (*text && used + 1 < size)
        to[used++] = *text++;
    to[used] = '\0';
    return used;
}

static uint32_t find_number(char *const envp[], const char *name)
{
    uint64_t value = PROCESS_INFO_NO_NUMBER;

    text_to_number(environment_find(envp, name), PROCESS_INFO_NO_NUMBER, &value);
    return (uint32_t)value;
}

static uint32_t hash_variable(uint32_t hash, char *const envp[], const char *name)
{
    return (uint32_t)hash_text(hash, environment_find(envp, name) ?: "");
}

/* Anyone may set RANK, but only torchrun names a run. That name is "none" unless the user gives
 * one, so the port helps to tell launches apart. Workers that are restarted are a new launch. */
static void read_torchrun(uint32_t variables[], char *const envp[])
{
    uint32_t launch;

    if (!environment_find(envp, "TORCHELASTIC_RUN_ID"))
        return;
    launch = hash_variable(0, envp, "TORCHELASTIC_RUN_ID");
    launch = hash_variable(launch, envp, "MASTER_PORT");
    variables[VARIABLE_TORCH_LAUNCH] = hash_variable(launch, envp, "TORCHELASTIC_RESTART_COUNT");
    variables[VARIABLE_TORCH_RANK] = find_number(envp, "RANK");
    variables[VARIABLE_TORCH_SIZE] = find_number(envp, "WORLD_SIZE");
    variables[VARIABLE_TORCH_LOCAL_SIZE] = find_number(envp, "LOCAL_WORLD_SIZE");
}

/* A job's id is unique only within its instance of Flux, and instances nest. */
static void read_flux(uint32_t variables[], char *const envp[])
{
    if (!environment_find(envp, "FLUX_JOB_ID"))
        return;
    variables[VARIABLE_FLUX_LAUNCH] =
        hash_variable(hash_variable(0, envp, "FLUX_JOB_ID"), envp, "FLUX_JOB_ID_PATH");
    variables[VARIABLE_FLUX_RANK] = find_number(envp, "FLUX_TASK_RANK");
    variables[VARIABLE_FLUX_SIZE] = find_number(envp, "FLUX_JOB_SIZE");
}

/* Only Intel's Hydra names its launch. */
static void read_hydra(uint32_t variables[], char *const envp[])
{
    if (variables[VARIABLE_PMI_RANK] != PROCESS_INFO_NO_NUMBER
        && environment_find(envp, "I_MPI_HYDRA_UUID"))
        variables[VARIABLE_HYDRA_LAUNCH] = hash_variable(0, envp, "I_MPI_HYDRA_UUID");
}

static void read_rank_variables(uint32_t variables[], char *const envp[])
{
    for (int i = 0; i < RANK_VARIABLES; i++)
        variables[i] = PROCESS_INFO_NO_NUMBER;
    variables[VARIABLE_OPEN_MPI_RANK] = find_number(envp, "OMPI_COMM_WORLD_RANK");
    variables[VARIABLE_OPEN_MPI_SIZE] = find_number(envp, "OMPI_COMM_WORLD_SIZE");
    variables[VARIABLE_PMI_RANK] = find_number(envp, "PMI_RANK");
    variables[VARIABLE_PMI_SIZE] = find_number(envp, "PMI_SIZE");
    variables[VARIABLE_PMIX_RANK] = find_number(envp, "PMIX_RANK");
    variables[VARIABLE_SLURM_RANK] = find_number(envp, "SLURM_PROCID");
    read_hydra(variables, envp);
    read_torchrun(variables, envp);
    read_flux(variables, envp);
}

static uint64_t find_word_breaks(char *const argv[], size_t bytes_max)
{
    uint64_t breaks = 0;
    uint64_t next_blank = 1;

    for (size_t i = 0; argv && argv[i] && argv[i + 1] && next_blank; i++) {
        for (size_t at = 0; at < bytes_max && argv[i][at]; at++)
            next_blank <<= argv[i][at] == ' ';
        breaks |= next_blank;
        next_blank <<= 1;
    }
    return breaks;
}

void process_info_describe(struct process_info *info, const char *executable, char *const argv[],
                           char *const envp[])
{
    const char *pmix_namespace = environment_find(envp, "PMIX_NAMESPACE");
    size_t used = 0;

    memset(info, 0, sizeof *info);
    append_text(info->executable, sizeof info->executable, 0, executable);
    if (pmix_namespace)
        append_text(info->pmix_namespace, sizeof info->pmix_namespace, 0, pmix_namespace);
    for (size_t i = 0; argv && argv[i] && used + 1 < sizeof info->command; i++) {
        used = append_text(info->command, sizeof info->command, used, i > 0 ? " " : "");
        used = append_text(info->command, sizeof info->command, used, argv[i]);
    }
    info->word_breaks = find_word_breaks(argv, sizeof info->command);
    read_rank_variables(info->variables, envp);
}

/* Asking /proc would be a fifth of a brief process's cost. But a process that can see the tracer
 * under its number is in its namespace, unless that number is so low that any namespace has it. */
static uint64_t find_pid_namespace(pid_t tracer)
{
    struct stat status;

    if (tracer >= TELLING_PID_LEAST && syscall(SYS_getpgid, tracer) >= 0)
        return PROCESS_INFO_TRACERS_NAMESPACE;
    if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) < 0)
        return UNKNOWN_NAMESPACE;
    return status.st_ino;
}

void process_info_identify(struct process_info *info, pid_t tracer)
{
    info->pid = (uint32_t)syscall(SYS_getpid);
    info->pid_namespace = find_pid_namespace(tracer);
    info->id = info->start_ns ^ (uint64_t)info->pid << 42;
}

void process_info_stamp(struct process_info *info, pid_t tracer)
{
    struct timespec now = {0, 0};
    struct rusage usage = {0};

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    info->start_ns = timespec_ns(now);
    info->parent_pid = (uint32_t)syscall(SYS_getppid);
    info->user_us_before = timeval_us(usage.ru_utime);
    info->system_us_before = timeval_us(usage.ru_stime);
    info->peak_rss_kib_before = (uint64_t)usage.ru_maxrss;
    process_info_identify(info, tracer);
}

uint64_t process_file_size_limit(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

int process_info_create_file(const struct process_info *info, const char *folder, uint64_t size,
                             char path[PROCESS_INFO_PATH_BYTES])
{
    size_t used = append_text(path, PROCESS_INFO_FOLDER_BYTES, 0, folder);
    struct stat status;

    if (size > process_file_size_limit() || syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) < 0
        || status.st_size > FOLDER_SIZE_LIMIT)
        return -1;
    path[used++] = '/';
    for (int shift = 60; shift >= 0; shift -= 4)
        path[used++] = "0123456789abcdef"[info->id >> shift & 15];
    path[used] = '\0';
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool process_info_post(struct process_info *info, const char *folder,
                       char path[PROCESS_INFO_PATH_BYTES])
{
    int fd = process_info_create_file(info, folder, sizeof *info, path);
    bool written;

    if (fd < 0)
        return false;
    info->magic = PROCESS_INFO_MAGIC;
    written = syscall(SYS_write, fd, info, sizeof *info) == sizeof *info;
    syscall(SYS_close, fd);
    if (!written)
        syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    return written;
}
