#include "cli/run/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/progress.h"
#include "common/format/upload.h"
#include "common/inject/step_folder.h"

#define FETCH_MS_MAX 60000

static int save(struct supervisor_plan *plan, Upload *upload, struct error *err)
{
    struct buffer profile = {0};
    struct buffer encoded = {0};
    int result = collector_link_fetch(&plan->link, deadline_in(FETCH_MS_MAX), &profile, err);

    upload->sequence++;
    upload->end_us = clock_epoch_us();
    upload->profile = (ProtobufCBinaryData){profile.size, (uint8_t *)profile.data};
    if (result == 0)
        result = upload_encode(upload, &encoded, err);
    if (result == 0 && write_file_durably(plan->output_fd, RUN_FOLDER_UPLOAD, &encoded, 0666) < 0)
        result = error_set(err, "cannot write in %s (%s)", plan->output, strerror(errno));
    buffer_release(&profile);
    buffer_release(&encoded);
    return result;
}

static int supervise(struct supervisor_plan *plan, int socket, struct error *err)
{
    const struct passwd *user = getpwuid(getuid());
    struct tasks_end end = {.wait_status = W_EXITCODE(0, SIGKILL)};
    Upload upload = UPLOAD__INIT;
    char mode[MODE_TEXT_BYTES];
    struct utsname system;

    uname(&system);
    upload.format_version = FORMAT_VERSION;
    upload.node = system.nodename;
    upload.uid = getuid();
    upload.user = user ? user->pw_name : "";
    upload.mode = mode_text(plan->mode, mode);
    upload.start_us = plan->start_us;
    upload.step_nodes = upload.step_tasks = upload.node_tasks = 1;
    while (collector_link_tend(&plan->link, socket, deadline_in(plan->snapshot_interval_s * 1000L)))
        save(plan, &upload, NULL);
    recv(socket, &end, sizeof end, 0);
    upload.final = true;
    upload.wait_status = (uint32_t)end.wait_status;
    upload.tasks_cpu_us = end.cpu_us;
    return save(plan, &upload, err);
}

static void run_supervisor(struct supervisor_plan *plan, int socket)
{
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct error err = {""};
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    for (int fd = 0; fd <= STDERR_FILENO && null_fd >= 0; fd++) {
        if (fd != socket && fd != plan->output_fd)
            dup2(null_fd, fd);
    }
    if (supervise(plan, socket, &err) == 0)
        err.text[0] = '\0';
    collector_link_close(&plan->link);
    step_folder_remove(plan->link.folder);
    send(socket, &err, sizeof err, MSG_NOSIGNAL);
}

int supervisor_start(struct supervisor *supervisor, struct supervisor_plan *plan, struct error *err)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(err, "cannot start the collector (%s)", strerror(errno));
    collector_link_open_state(&plan->link);
    supervisor->pid = fork();
    if (supervisor->pid == 0) {
        close(ends[0]);
        run_supervisor(plan, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    supervisor->socket = ends[0];
    if (supervisor->pid < 0) {
        close(ends[0]);
        return error_set(err, "cannot start the collector (%s)", strerror(errno));
    }
    return 0;
}

int supervisor_finish(struct supervisor *supervisor, struct tasks_end end, struct error *err)
{
    bool answered;

    kill(supervisor->pid, SIGCONT);
    send(supervisor->socket, &end, sizeof end, MSG_NOSIGNAL);
    progress_show("finishing the profile");
    answered = TEMP_FAILURE_RETRY(recv(supervisor->socket, err, sizeof *err, 0)) == sizeof *err;
    progress_hide();
    close(supervisor->socket);
    waitpid(supervisor->pid, NULL, 0);
    if (!answered)
        return error_set(err, "the collector was killed");
    return err->text[0] ? -1 : 0;
}
