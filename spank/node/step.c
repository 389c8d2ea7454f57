#include "spank/node/step.h"

#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/vector.h"
#include "common/inject/arguments.h"
#include "common/inject/step_folder.h"

#define SEND_MS_MAX 1500 /* that a step's end waits for the network */
#define SHORT_STEP_MS 10000
#define JITTER_NODES_FREE 16
#define JITTER_MS_MAX 800

/* The collector counts against the job's memory. */
#define COLLECTOR_SHARE_OF_MEMORY 32
#define COLLECTOR_MEMORY_MIB_LEAST 4

static uint32_t number(const struct step *step, const char *name)
{
    return (uint32_t)argument_number(step->node->argv, name);
}

static bool is_srun_step(const struct step *step)
{
    return step->envelope.step_id < STEP_INTERACTIVE;
}

static void fill_envelope(struct step *step)
{
    Upload *envelope = &step->envelope;
    const struct passwd *user = getpwuid(number(step, "uid"));

    upload__init(envelope);
    envelope->format_version = FORMAT_VERSION;
    envelope->cluster = step->node->config->cluster;
    envelope->node = (char *)step->node->name;
    envelope->job_id = number(step, "job");
    envelope->restart_count = number(step, "restart");
    envelope->step_id = number(step, "step");
    envelope->uid = number(step, "uid");
    snprintf(step->user, sizeof step->user, "%s", user ? user->pw_name : "");
    envelope->user = step->user;
    envelope->start_us = argument_number(step->node->argv, "start_us");
    envelope->mode = (char *)argument_text(step->node->argv, "mode");
    envelope->job_name = (char *)argument_text(step->node->argv, "job_name");
    envelope->step_nodes = is_srun_step(step) ? number(step, "step_nodes") : 1;
    envelope->step_tasks = is_srun_step(step) ? number(step, "step_tasks") : 1;
    envelope->node_tasks = number(step, "node_tasks");
    envelope->node_cpus = number(step, "node_cpus");
    envelope->job_outlasts = is_srun_step(step) && number(step, "job_outlasts");
    /* Outside an array Slurm has no task number; in a step it gives the job's own id regardless. */
    if (number(step, "array_job") && number(step, "array_task") < STEP_INTERACTIVE) {
        envelope->array_job_id = number(step, "array_job");
        envelope->array_task_id = number(step, "array_task");
    }
}

static void fill_account(struct step *step)
{
    char *list = (char *)argument_text(step->node->argv, "groups");
    VECTOR(gid_t) groups = {0};

    while (*list) {
        gid_t group = (gid_t)strtoul(list, &list, 10);

        vector_push(&groups, group);
        list += *list != '\0';
    }
    step->account =
        (struct account){number(step, "uid"), number(step, "gid"), groups.items, groups.count};
}

static void fill_link(struct step *step)
{
    struct collector_settings *settings = &step->link.settings;
    unsigned share_mib = number(step, "memory_mib") / COLLECTOR_SHARE_OF_MEMORY;

    step->link.folder = argument_text(step->node->argv, "folder");
    step->link.cgroup = argument_text(step->node->argv, "cgroup");
    step->link.account = &step->account;
    *settings = collector_settings_of(step->node->config, mode_parse(step->envelope.mode));
    settings->in_job = true;
    settings->kill_above_mib = number(step, "memory_polled") ? number(step, "memory_mib") : 0;
    settings->trace_folder = argument_text(step->node->argv, "trace_folder");
    settings->trace_mib = argument_text(step->node->argv, "trace_mib");
    settings->node = step->node->name;
    settings->step_id = step->envelope.step_id;
    settings->step_tasks = is_srun_step(step) ? step->envelope.step_tasks : 0;
    if (number(step, "memory_mib") > 0 && share_mib < settings->memory_mib)
        settings->memory_mib =
            share_mib > COLLECTOR_MEMORY_MIB_LEAST ? share_mib : COLLECTOR_MEMORY_MIB_LEAST;
}

void step_open(struct step *step, struct node *node)
{
    *step = (struct step){.node = node,
                          .started_ms = (int64_t)argument_number(node->argv, "started_ms")};
    fill_envelope(step);
    fill_account(step);
    fill_link(step);
    spool_job_prefix(&step->envelope, step->prefix);
    step->spool.fd = -1;
}

void step_close(struct step *step)
{
    collector_link_close(&step->link);
    spool_close(&step->spool);
    free(step->account.groups);
}

static void fill_request(Upload *envelope, const struct job_request *request)
{
    envelope->time_limit_s = request->time_limit_s;
    envelope->memory_mib = request->memory_mib;
    envelope->memory_per_cpu = request->memory_per_cpu;
    envelope->time_chosen = request->time_chosen;
    envelope->memory_chosen = request->memory_chosen;
}

void step_note_end(struct step *step, struct tasks_end end)
{
    step->envelope.final = true;
    step->envelope.wait_status = (uint32_t)end.wait_status;
    step->envelope.tasks_cpu_us = end.cpu_us;
    step->envelope.end_us = clock_epoch_us();
    /* Only the controller can tell a failure from a cancellation, so that is worth some waiting. */
    if (step_is_batch(step) || (WIFSIGNALED(end.wait_status) && number(step, "node_index") == 0))
        step->job_status = controller_ask_after_script(step->envelope.job_id, end.wait_status);
    if (job_status_is_cut_short(&step->job_status))
        step->envelope.job_state = step->job_status.state;
    if (step_is_batch(step))
        fill_request(&step->envelope, &step->job_status.request);
}

static int send_unspooled(struct step *step, const struct buffer *encoded, struct error *err)
{
    struct sender sender = {.node = step->node, .deadline = deadline_in(SEND_MS_MAX)};
    struct error cause;
    int result = sender_send_bytes(&sender, encoded, &cause);

    sender_close(&sender);
    return result < 0 ? error_set(err, "the profile is lost: %s, and %s", err->text, cause.text)
                      : 0;
}

static void learn_restart_count(struct step *step)
{
    char path[PATH_MAX];
    uint32_t count;
    int fd;

    if (!step_is_batch(step) || !step->link.folder[0])
        return;
    snprintf(path, sizeof path, "%s/" STEP_RESTART_COUNT, step->link.folder);
    fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && read(fd, &count, sizeof count) == sizeof count) {
        step->envelope.restart_count = count;
        spool_job_prefix(&step->envelope, step->prefix);
    }
    close_if_open(fd);
}

int step_keep(struct step *step, const struct buffer *profile, struct error *err)
{
    Upload *envelope = &step->envelope;
    struct buffer encoded = {0};
    int result;

    learn_restart_count(step);
    /* Time orders the snapshots, so an agent and its successor need share no counter. */
    envelope->sequence = (uint64_t)(deadline_in(0) - step->started_ms) * 2 + envelope->final;
    if (!envelope->final)
        envelope->end_us = clock_epoch_us();
    envelope->profile = (ProtobufCBinaryData){profile->size, (uint8_t *)profile->data};
    result = upload_encode(envelope, &encoded, err);
    envelope->profile = (ProtobufCBinaryData){0, NULL};
    if (result == 0
        && ((step->spool.fd < 0 && spool_open(&step->spool, step->node, err) < 0)
            || spool_add(&step->spool, envelope, &encoded, &step->notice, err) < 0))
        result = send_unspooled(step, &encoded, err);
    buffer_release(&encoded);
    return result;
}

int step_keep_profile(struct step *step, int64_t deadline, struct error *err)
{
    struct buffer profile = {0};
    int result = collector_link_fetch(&step->link, deadline, &profile, err);

    if (step->envelope.final)
        collector_link_close(&step->link);
    if (result == 0)
        result = step_keep(step, &profile, err);
    buffer_release(&profile);
    return result;
}

void step_send_at_end(struct step *step)
{
    bool is_short = deadline_in(0) - step->started_ms < SHORT_STEP_MS;
    struct sender sender = {.node = step->node, .deadline = deadline_in(SEND_MS_MAX)};
    unsigned nodes = step->envelope.step_nodes;
    struct error err;

    if ((step->spool.fd < 0 && spool_open(&step->spool, step->node, NULL) < 0)
        || !pace_allows(step->node, is_short ? URGENCY_SHORT_STEP : URGENCY_ROUTINE))
        return;
    /* A large step's nodes all end at once. */
    if (nodes > JITTER_NODES_FREE)
        poll(NULL, 0, (int)pace_random(nodes < JITTER_MS_MAX ? nodes : JITTER_MS_MAX));
    sender_send_spool(&sender, &step->spool, step->prefix, &err);
    sender_close(&sender);
}
