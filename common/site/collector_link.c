#include "common/site/collector_link.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/inject/arguments.h"
#include "common/inject/step_folder.h"
#include "common/inject/task_log.h"

#define FETCH_TRIES 4
#define RESTART_PAUSE_MS_FIRST 50
#define RESTART_PAUSE_MS_MAX 30000

struct collector_settings collector_settings_of(const struct config *config, struct mode mode)
{
    return (struct collector_settings){
        .debug_dirs = config->debug_dirs,
        .counters = config->counters,
        .gpus = config->gpus,
        .exclude = config->exclude,
        .outside_alone = sampling_is_outside_alone(config->sampling, mode),
        .rules_file = config->rules_file,
        .rate_hz = config->rate_hz,
        .budget_ppm = (unsigned)(config->overhead_budget_pct * 1e4),
        .memory_mib = COLLECTOR_MEMORY_MIB_MAX,
    };
}

int collector_settings_parse(struct collector_settings *settings, char *const argv[],
                             struct error *err)
{
    *settings = (struct collector_settings){
        .segments = argument_text(argv, "segments"),
        .state_fd = (int)argument_number(argv, "state_fd"),
        .debug_dirs = argument_text(argv, "debug_dirs"),
        .counters = argument_text(argv, "counters"),
        .gpus = argument_number(argv, "gpus") != 0,
        .exclude = argument_text(argv, "exclude"),
        .outside_alone = argument_number(argv, "outside_alone") != 0,
        .rules_file = argument_text(argv, "rules_file"),
        .rate_hz = (unsigned)argument_number(argv, "rate_hz"),
        .budget_ppm = (unsigned)argument_number(argv, "budget_ppm"),
        .memory_mib = (unsigned)argument_number(argv, "memory_mib"),
        .in_job = argument_number(argv, "in_job") != 0,
        .kill_above_mib = (unsigned)argument_number(argv, "kill_above_mib"),
        .step_id = (uint32_t)argument_number(argv, "step_id"),
        .step_tasks = (uint32_t)argument_number(argv, "step_tasks"),
        .trace_folder = argument_text(argv, "trace_folder"),
        .trace_mib = argument_text(argv, "trace_mib"),
        .node = argument_text(argv, "node"),
    };
    if (!settings->segments[0] || settings->rate_hz == 0 || settings->memory_mib == 0)
        return error_set(err, "this program is started by the Slurm plugin and by `siteprof run`");
    return 0;
}

static void describe_collector(const struct collector_link *link, struct arguments *arguments)
{
    const struct collector_settings *settings = &link->settings;
    char path[PATH_MAX];

    arguments_add(arguments, "%s", prefix_path(path, PREFIX_COLLECTOR));
    arguments_add(arguments, "segments=%s/" STEP_SEGMENTS, link->folder);
    arguments_add(arguments, "state_fd=%d", link->state_fd > 0 ? COLLECTOR_STATE_FD : 0);
    arguments_add(arguments, "debug_dirs=%s", settings->debug_dirs);
    arguments_add(arguments, "counters=%s", settings->counters ? settings->counters : "");
    arguments_add(arguments, "gpus=%d", settings->gpus);
    arguments_add(arguments, "exclude=%s", settings->exclude ? settings->exclude : "");
    arguments_add(arguments, "outside_alone=%d", settings->outside_alone);
    arguments_add(arguments, "rules_file=%s", settings->rules_file ? settings->rules_file : "");
    arguments_add(arguments, "rate_hz=%u", settings->rate_hz);
    arguments_add(arguments, "budget_ppm=%u", settings->budget_ppm);
    arguments_add(arguments, "memory_mib=%u", settings->memory_mib);
    arguments_add(arguments, "in_job=%d", settings->in_job);
    arguments_add(arguments, "kill_above_mib=%u", settings->kill_above_mib);
    arguments_add(arguments, "step_id=%u", settings->step_id);
    arguments_add(arguments, "step_tasks=%u", settings->step_tasks);
    if (settings->trace_folder && settings->trace_folder[0]) {
        arguments_add(arguments, "trace_folder=%s", settings->trace_folder);
        arguments_add(arguments, "trace_mib=%.32s", settings->trace_mib ?: "");
        arguments_add(arguments, "node=%s", settings->node ?: "");
    }
}

/* The state must be out of the job's reach. A step's folder is not the user's, and outlasts us.
 * That of a `siteprof run` is the user's, so there the file has no name. */
void collector_link_open_state(struct collector_link *link)
{
    char path[PATH_MAX];

    if (link->state_fd > 0)
        return;
    snprintf(path, sizeof path, "%s/" STEP_STATE, link->folder);
    if (link->settings.in_job)
        link->state_fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    else
        link->state_fd = memfd_create("siteprof-state", MFD_CLOEXEC);
}

static bool ensure_started(struct collector_link *link)
{
    struct arguments arguments = {0};
    char path[PATH_MAX];
    int ends[2];
    int log_fd;

    if (link->pid > 0)
        return true;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    collector_link_open_state(link);
    describe_collector(link, &arguments);
    snprintf(path, sizeof path, "%s/" STEP_TASK_LOG, link->folder);
    log_fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (!arguments.failed)
        link->pid = child_start(&(struct child_plan){.argv = arguments.argv,
                                                     .fds = {ends[1], ends[1], -1, log_fd},
                                                     .further_fd = link->state_fd,
                                                     .account = link->account,
                                                     .cgroup = link->cgroup,
                                                     .expendable = true});
    arguments_release(&arguments);
    close_if_open(log_fd);
    close(ends[1]);
    link->socket = ends[0];
    if (link->pid <= 0)
        close(ends[0]);
    return link->pid > 0;
}

/* Its state is in a file, so it needs no time to tidy up. */
void collector_link_close(struct collector_link *link)
{
    if (link->pid > 0) {
        child_finish(link->pid, 0);
        close(link->socket);
    }
    link->pid = 0;
}

bool collector_link_tend(struct collector_link *link, int stop_fd, int64_t until)
{
    int pause_ms = RESTART_PAUSE_MS_FIRST;

    while (deadline_left_ms(until) > 0) {
        int64_t settled = deadline_in(RESTART_PAUSE_MS_MAX / 10);
        struct pollfd watched[] = {{stop_fd, POLLIN, 0}, {-1, POLLIN, 0}};

        if (ensure_started(link)) {
            watched[1].fd = link->socket;
            if (poll(watched, 2, deadline_left_ms(until)) <= 0)
                continue;
            if (watched[0].revents)
                return false;
        }
        collector_link_close(link);
        if (deadline_left_ms(settled) == 0)
            pause_ms = RESTART_PAUSE_MS_FIRST;
        if (poll(watched, 1, pause_ms) > 0)
            return false;
        pause_ms = pause_ms < RESTART_PAUSE_MS_MAX / 2 ? 2 * pause_ms : RESTART_PAUSE_MS_MAX;
    }
    return true;
}

int collector_link_fetch(struct collector_link *link, int64_t deadline, struct buffer *profile,
                         struct error *err)
{
    for (int i = 0; i < FETCH_TRIES && deadline_left_ms(deadline) > 0; i++) {
        if (!ensure_started(link))
            continue;
        kill(link->pid, SIGCONT);
        if (send(link->socket, "?", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1
            && frame_read(link->socket, profile, LIMIT_PROFILE_BYTES, deadline) == 0)
            return 0;
        buffer_release(profile);
        collector_link_close(link);
    }
    return error_set(err, deadline_left_ms(deadline) > 0
                              ? "the collector cannot run, or keeps failing"
                              : "the collector did not answer in time");
}
