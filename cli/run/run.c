/* `siteprof run`: profiles a command tree with no Slurm and no server. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/report/report.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/local.h"
#include "cli/run/supervisor.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/base/text.h"
#include "common/format/trace_file.h"
#include "common/inject/injection.h"
#include "common/inject/inspect.h"
#include "common/inject/mode.h"
#include "common/inject/step_folder.h"
#include "common/inject/task_log.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

struct local_run {
    const char *output;
    struct mode mode;
    uint64_t rate_hz; /* 0 for the site's */
    char **command;
    pid_t pid;
    char sampler[PATH_MAX];
    char folder[PATH_MAX];
    char trace_folder[PATH_MAX + sizeof "/" RUN_FOLDER_TRACE];
    struct utsname system;
    struct injection injection;
    struct supervisor_plan plan;
};

static int take_mode(const struct given_option *given)
{
    struct local_run *run = given->into;

    run->mode = mode_parse(given->value);
    if (!run->mode.valid)
        return command_refuse(given->line, "unknown mode '%s': use " MODE_CHOICES, given->value);
    return KEEP_GOING;
}

static int take_rate(const struct given_option *given)
{
    struct local_run *run = given->into;

    if (!text_to_number(given->value, LIMIT_RATE_HZ, &run->rate_hz) || run->rate_hz == 0)
        return command_refuse(given->line, "--rate takes a whole number from 1 to %d, not '%s'",
                              LIMIT_RATE_HZ, given->value);
    return KEEP_GOING;
}

static const struct command_option options[] = {
    {"output", "DIR", "where to keep the profile; an earlier one there is replaced",
     OPTION_INTO(struct local_run, output), .letter = 'o'},
    {"profile", "MODE", MODE_CHOICES " (default: lite)", .take = take_mode},
    {"siteprof", "MODE", NULL, .take = take_mode},
    {"rate", "HZ",
     "samples a second of each thread's CPU time (default: 100); the kernel's tick, often "
     "250 Hz, is the most that it gives",
     .take = take_rate},
    {0},
};

/* Returns KEEP_GOING or an exit status. */
static int parse_arguments(struct command_line *line, struct local_run *run)
{
    int status = command_parse(line, run);

    run->command = line->operands;
    if (status != KEEP_GOING)
        return status;
    if (!run->output[0])
        return command_refuse(line, "name a folder for the profile with -o DIR");
    return run->command[0] ? KEEP_GOING : command_refuse(line, "name the command to profile");
}

static int open_output(const char *output, struct error *err)
{
    int fd = make_folders(output, 0777) < 0 ? -1 : open(output, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0 && faccessat(fd, ".", W_OK, 0) == 0)
        return fd;
    error_set(err, "cannot keep the profile in %s (%s)", output, strerror(errno));
    close_if_open(fd);
    return -1;
}

static int make_step_folder(char folder[PATH_MAX], struct error *err)
{
    const char *places[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (!places[i] || places[i][0] != '/')
            continue;
        snprintf(folder, PATH_MAX, "%s/siteprof-run.XXXXXX", places[i]);
        if (step_folder_create(folder, geteuid(), getegid(), err) == 0)
            return 0;
    }
    return -1;
}

static void plan_trace(struct local_run *run)
{
    struct collector_settings *settings = &run->plan.link.settings;
    char output[PATH_MAX];

    snprintf(run->trace_folder, sizeof run->trace_folder, "%s/" RUN_FOLDER_TRACE,
             realpath(run->output, output) ?: run->output);
    uname(&run->system);
    settings->trace_folder = run->trace_folder;
    settings->trace_mib = getenv(ENV_TRACE_MIB);
    settings->node = run->system.nodename;
}

static int prepare(struct local_run *run, const struct config *config, struct error *err)
{
    char collector[PATH_MAX];

    run->plan.link.folder = run->folder;
    run->plan.link.settings = collector_settings_of(config, run->mode);
    if (run->rate_hz)
        run->plan.link.settings.rate_hz = (unsigned)run->rate_hz;
    if (mode_has(run->mode, MODE_TRACE))
        plan_trace(run);
    run->plan.mode = run->mode;
    run->plan.output = run->output;
    run->plan.snapshot_interval_s = config->snapshot_interval_s;
    run->plan.start_us = clock_epoch_us();
    run->injection =
        (struct injection){.sampler = prefix_path(run->sampler, mode_library(run->mode)),
                           .step_folder = run->folder,
                           .exclude = config->exclude,
                           .rate_hz = run->plan.link.settings.rate_hz,
                           .tracer = getpid(),
                           .outside_alone = run->plan.link.settings.outside_alone,
                           .mode = run->mode};
    if (injection_check(run->sampler, run->mode, prefix_path(collector, PREFIX_COLLECTOR), err) < 0)
        return -1;
    return make_step_folder(run->folder, err);
}

/* Returns only if the command cannot be started, with the status that a shell would give. */
static int become_command(char **command)
{
    int failure;

    execvp(command[0], command);
    failure = errno;
    cli_fail("cannot run %s (%s)", command[0], strerror(failure));
    return failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* A terminal signals the command by itself; what is sent to us alone is passed on. The command is
 * left unreaped, so that the collector can still read the CPU time of one that it cannot sample. */
static struct tasks_end await_command(pid_t pid, const sigset_t *signals)
{
    struct rusage usage = {0};
    siginfo_t end = {0};
    siginfo_t info;

    while (syscall(SYS_waitid, P_PID, pid, &end, WEXITED | WNOHANG | WNOWAIT, &usage) == 0
           && end.si_pid == 0) {
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL
            && info.si_pid != pid)
            kill(pid, info.si_signo);
    }
    return (struct tasks_end){
        .wait_status =
            end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : W_EXITCODE(0, end.si_status),
        .cpu_us = timeval_us(usage.ru_utime) + timeval_us(usage.ru_stime),
    };
}

static int start_and_await(struct local_run *run, struct tasks_end *end)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    sigset_t signals;
    sigset_t before;
    pid_t pid;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid = run->pid = fork();
    if (pid == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        task_log_append(run->folder, (struct task_note){(uint32_t)getpid(), TASK_STARTED});
        injection_apply(&run->injection, &own_environment, run->command);
        _exit(become_command(run->command));
    }
    if (pid < 0)
        return -1;
    *end = await_command(pid, &signals);
    task_log_append(run->folder, (struct task_note){(uint32_t)pid, end->wait_status});
    return 0;
}

static int print_report(const char *folder, struct error *err)
{
    json_t *report = local_report_of_folder(folder, NULL, err);

    if (!report)
        return -1;
    report_print(report, NULL, stderr);
    json_decref(report);
    return 0;
}

static int profile_command(struct local_run *run)
{
    struct tasks_end end = {.wait_status = W_EXITCODE(EXIT_CANNOT_RUN, 0)};
    struct supervisor supervisor;
    struct error err;

    if (supervisor_start(&supervisor, &run->plan, &err) < 0) {
        step_folder_remove(run->folder);
        cli_fail("not profiling: %s", err.text);
        return become_command(run->command);
    }
    if (start_and_await(run, &end) < 0)
        cli_fail("cannot run %s (%s)", run->command[0], strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If the supervisor was killed, a second one finishes from the collector's state. */
    if ((supervisor_finish(&supervisor, end, &err) < 0
         && (!step_folder_is_whole(run->folder)
             || supervisor_start(&supervisor, &run->plan, &err) < 0
             || supervisor_finish(&supervisor, end, &err) < 0))
        || print_report(run->output, &err) < 0)
        cli_fail("no report: %s", err.text);
    waitpid(run->pid, NULL, WNOHANG);
    return WIFSIGNALED(end.wait_status) ? EXIT_SIGNALLED + WTERMSIG(end.wait_status)
                                        : WEXITSTATUS(end.wait_status);
}

/* A mistyped command gets one line, and leaves an earlier profile alone. */
static bool command_exists(const char *name)
{
    char found[INSPECT_PATH_BYTES];
    const char *path = inspect_search_path(name, getenv("PATH"), found);
    struct stat status;

    return path && access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static int run_profiled(struct command_line *line)
{
    struct local_run run = {.output = "", .mode = mode_of(MODE_LITE)};
    int status = parse_arguments(line, &run);
    struct config *config;
    struct error err;

    if (status != KEEP_GOING)
        return status;
    injection_remove(&own_environment);
    if (!mode_is_on(run.mode) || !command_exists(run.command[0]))
        return become_command(run.command);
    if ((run.plan.output_fd = open_output(run.output, &err)) < 0)
        return cli_fail("%s", err.text);
    config = config_load_or_defaults(&err);
    if (config && prepare(&run, config, &err) == 0) {
        status = profile_command(&run);
    } else {
        cli_fail("not profiling: %s", err.text);
        status = become_command(run.command);
    }
    config_destroy(config);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "profile a command here, with no Slurm and no server",
    .usage = "[--profile=MODE] [--rate HZ] -o DIR -- COMMAND...",
    .about = "Profiles a command and all that it starts. The command keeps its output and its exit "
             "status\n"
             "(128+N for signal N). The report goes to stderr.",
    .examples = "siteprof run -o prof -- mpirun -n 4 ./solver input.dat\n"
                "siteprof report prof --json",
    .groups = {{.options = options}},
    .ends_in_command = true,
    .run = run_profiled,
};
