/* A job's report at its end: for a batch step, and as the command `report` for srun and salloc. It
 * is made by `siteprof report`, as the job's user. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/base/text.h"
#include "common/inject/arguments.h"
#include "spank/node/policy.h"
#include "spank/node/runtime.h"
#include "spank/node/step.h"

#define REPORT_BYTES_MAX 16000
#define LOCAL_BYTES_MAX (16 * MIB)

/* Of the wait, this much is kept for printing. */
#define PRINTING_MS 400

/* And this much for sending and printing, while other steps are awaited. */
#define SENDING_MS 1500
#define STEPS_POLL_MS 20

/* The batch step ends inside the job's time limit: we stay this far from it. */
#define LIMIT_MARGIN_S 3

struct report_plan {
    struct arguments call;
    const struct account *account;
    int uploads_fd;
    int64_t deadline;
};

static void begin_report(struct report_plan *plan, const struct node *node)
{
    char path[PATH_MAX];
    int wait_ms = deadline_left_ms(plan->deadline - PRINTING_MS);

    arguments_add(&plan->call, "%s", prefix_path(path, PREFIX_CLI));
    arguments_add(&plan->call, "report");
    arguments_add(&plan->call, "%s", argument_text(node->argv, "job"));
    arguments_add(&plan->call, "--at-end=%d", wait_ms);
}

/* The server learns how a job ended only seconds later. */
static void add_state(struct report_plan *plan, const struct job_status *job_status)
{
    if (job_status->state[0])
        arguments_add(&plan->call, "--known-state=%s", job_status->state);
}

/* Prints the report. `err` gets its one line of complaint, if any. */
static int run_report(struct report_plan *plan, const struct node *node, struct error *err)
{
    int64_t least = deadline_in(PRINTING_MS);
    struct arguments variables = {0};
    struct buffer report = {0};
    struct buffer complaint = {0};
    int result = 0;
    int status;

    arguments_add(&variables, "SITEPROF_CONF=%s", node->config->path);
    status = child_run((struct child_plan){.argv = plan->call.argv,
                                           .envp = variables.argv,
                                           .fds = {plan->uploads_fd, -1, -1, -1},
                                           .account = plan->account},
                       plan->deadline > least ? plan->deadline : least, REPORT_BYTES_MAX, &report,
                       &complaint);
    if (status == 0)
        write_all(STDOUT_FILENO, report.data, report.size);
    if (complaint.size > 0)
        result = error_set(
            err, "%s",
            complaint.data
                + (text_starts_with(complaint.data, "siteprof: ") ? strlen("siteprof: ") : 0));
    else if (status != 0)
        result = error_set(err, "the report was not ready; try `siteprof report %s`",
                           argument_text(node->argv, "job"));
    err->text[strcspn(err->text, "\n")] = '\0';
    buffer_release(&report);
    buffer_release(&complaint);
    arguments_release(&variables);
    arguments_release(&plan->call);
    return result;
}

int command_report(struct node *node, struct error *err)
{
    struct report_plan plan = {.uploads_fd = -1,
                               .deadline = deadline_in(node->config->report_wait_s * 1000L)};
    const char *only_step = argument_text(node->argv, "only_step");
    const char *last_step = only_step[0] ? only_step : argument_text(node->argv, "last_step");

    if (policy_declines(node))
        return 0;
    begin_report(&plan, node);
    if (only_step[0]) {
        arguments_add(&plan.call, "--step=%s", only_step);
    } else {
        struct job_status job_status = controller_ask((uint32_t)argument_number(node->argv, "job"));

        /* salloc has given its job up, but the server may still have it as running. */
        if (!job_status.answered && !last_step[0])
            strcpy(job_status.state, "ENDED");
        add_state(&plan, &job_status);
    }
    if (last_step[0])
        arguments_add(&plan.call, "--expect=%s", last_step);
    if (run_report(&plan, node, err) == 0)
        return 0;
    if (!last_step[0] && strstr(err->text, "there is no profile"))
        return error_set(err, "job %s has no profile: under salloc, start the program with srun",
                         argument_text(node->argv, "job"));
    return -1;
}

/* Returns a file of the job's undelivered uploads as frames, or -1 if there are none. */
static int gather_undelivered(struct step *step)
{
    struct spool *spool = &step->spool;
    uint64_t total = 0;
    int fd = -1;

    spool_list(spool, NULL);
    for (size_t i = spool->entries.count; i-- > 0 && total < LOCAL_BYTES_MAX;) {
        const struct spool_entry *entry = &spool->entries.items[i];
        struct buffer upload = {0};
        int upload_fd;

        if (!text_starts_with(entry->name, step->prefix))
            continue;
        upload_fd = openat(spool->fd, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (upload_fd >= 0 && buffer_read_fd(&upload, upload_fd, LIMIT_UPLOAD_BYTES) == 0
            && (fd >= 0 || (fd = memfd_create("uploads", MFD_CLOEXEC)) >= 0))
            frame_write(fd, &upload);
        total += upload.size;
        close_if_open(upload_fd);
        buffer_release(&upload);
    }
    if (fd >= 0)
        lseek(fd, 0, SEEK_SET);
    return fd;
}

static int64_t find_deadline(const struct step *step, time_t limit_at)
{
    int64_t ended = (int64_t)argument_number(step->node->argv, "ended_ms");
    int64_t deadline = (ended ? ended : deadline_in(0)) + step->node->config->report_wait_s * 1000L;
    int64_t safe = deadline_in((limit_at - time(NULL) - LIMIT_MARGIN_S) * 1000);

    return limit_at && safe < deadline ? safe : deadline;
}

/* Returns whether the server has all that this node had of the job. */
static bool send_job(struct step *step, int64_t deadline, struct error *err)
{
    struct sender sender = {
        .node = step->node, .deadline = deadline - PRINTING_MS, .relies_on_none = true};
    size_t waiting;
    int result = pace_check_job_end(step->node, err);

    if (result == 0)
        result = sender_send_spool(&sender, &step->spool, step->prefix, err);
    sender_close(&sender);
    if (result < 0) {
        waiting = spool_count_waiting(&step->spool);
        error_set(err, "%s; %zu %s in the spool", err->text, waiting,
                  waiting == 1 ? "profile waits" : "profiles wait");
    } else if (sender.rejected > 0) {
        result = error_set(err, "the server refused a profile: %s", sender.rejection.text);
    }
    return result == 0;
}

/* Whoever finished the profile has asked already: this process, or the agent. */
static struct job_status find_job_status(const struct step *step)
{
    struct job_status agents = job_status_parse(argument_text(step->node->argv, "job_status"));

    if (step->job_status.answered)
        return step->job_status;
    if (agents.answered)
        return agents;
    return controller_ask_after_script(step->envelope.job_id,
                                       (int)argument_number(step->node->argv, "wait_status"));
}

/* Slurm ends a job's steps along with its script. The controller may not tell of them, and their
 * own try at sending is brief, so those on this node are awaited and then sent with ours. */
static void await_dying_steps(const struct step *step, struct job_status *job_status,
                              int64_t deadline)
{
    bool may_be_cut_short = job_status->answered
                                ? job_status_is_cut_short(job_status)
                                : argument_number(step->node->argv, "wait_status") != 0;

    if (!may_be_cut_short && !job_status->has_dying_step)
        return;
    while (runtime_has_steps(step->node, step->envelope.job_id, &job_status->dying_step)) {
        job_status->has_dying_step = true;
        if (deadline_left_ms(deadline - SENDING_MS) == 0)
            return;
        poll(NULL, 0, STEPS_POLL_MS);
    }
}

int report_batch_job(struct step *step, struct error *err)
{
    struct job_status job_status = find_job_status(step);
    struct report_plan plan = {.account = &step->account,
                               .uploads_fd = -1,
                               .deadline = find_deadline(step, job_status.limit_at)};
    struct error report_err = {""};
    bool delivered;

    await_dying_steps(step, &job_status, plan.deadline);
    delivered = (step->spool.fd < 0 && spool_open(&step->spool, step->node, NULL) < 0)
                || send_job(step, plan.deadline, err);
    if (!delivered && (plan.uploads_fd = gather_undelivered(step)) < 0)
        return -1;
    begin_report(&plan, step->node);
    arguments_add(&plan.call, "--restart=%u", step->envelope.restart_count);
    add_state(&plan, &job_status);
    if (job_status.has_dying_step)
        arguments_add(&plan.call, "--expect=%u", job_status.dying_step);
    else
        arguments_add(&plan.call, "--expect=batch");
    if (!delivered) {
        arguments_add(&plan.call, "--local-uploads");
        arguments_add(&plan.call, "--offline");
    }
    if (run_report(&plan, step->node, &report_err) < 0 && delivered)
        return error_set(err, "%s", report_err.text);
    close_if_open(plan.uploads_fd);
    return delivered ? 0 : -1;
}
