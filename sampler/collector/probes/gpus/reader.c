#include "sampler/collector/probes/gpus/reader.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/child.h"
#include "common/base/clock.h"
#include "common/base/prefix.h"

#define STARTS_MAX 3
#define LATE_NS (2 * NS_PER_S)
#define HUNG_NS (60 * NS_PER_S) /* a busy node's NVML has taken 12 s to start */

#define READINGS_PER_AGE 16
#define GAP_NS_MIN (150 * NS_PER_MS) /* NVML's counters move every 100 ms */
#define GAP_NS_USUAL NS_PER_S
#define GAP_NS_MAX (15 * NS_PER_S)
#define COST_RATIO 1000 /* a slow driver is asked so seldom that it takes this part of a core */

static void start(struct gpu_reader *reader, uint64_t now_ns)
{
    char path[PATH_MAX];
    char *argv[] = {prefix_path(path, PREFIX_GPU_READER), NULL};
    int ends[2];
    pid_t pid;

    *reader = (struct gpu_reader){.starts = reader->starts + 1, .asked_ns = now_ns};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    pid = child_start(
        &(struct child_plan){.argv = argv, .fds = {ends[1], -1, -1, -1}, .expendable = true});
    close(ends[1]);
    reader->pid = pid > 0 ? pid : 0;
    reader->socket = ends[0];
    reader->connected = reader->owes_answer = true;
}

void reader_stop(struct gpu_reader *reader)
{
    if (reader->pid)
        kill(reader->pid, SIGKILL);
    if (reader->connected)
        close(reader->socket);
    reader->connected = false;
}

static bool found_nothing(const struct gpu_reader *reader)
{
    return reader->has_listed && reader->device_count == 0;
}

void reader_tend(struct gpu_reader *reader, uint64_t now_ns)
{
    if (reader->connected && reader->owes_answer && now_ns > reader->asked_ns + HUNG_NS)
        reader_stop(reader);
    if (reader->connected)
        return;
    if (reader->pid && waitpid(reader->pid, NULL, WNOHANG) != 0)
        reader->pid = 0;
    if (!reader->pid && reader->starts < STARTS_MAX && !found_nothing(reader))
        start(reader, now_ns);
}

static void note_device(struct gpu_reader *reader, struct gpu_description *description)
{
    description->uuid[GPU_TEXT_BYTES - 1] = '\0';
    description->name[GPU_TEXT_BYTES - 1] = '\0';
    if (!reader->has_listed && reader->device_count < LIMIT_GPUS && description->uuid[0])
        reader->devices[reader->device_count++] = *description;
}

static void note_done(struct gpu_reader *reader, const struct gpu_answer *answer)
{
    if (!reader->has_listed) {
        memcpy(reader->error, answer->error, GPU_TEXT_BYTES - 1);
        reader->asked_ns = 0;
    }
    reader->has_listed = true;
    reader->owes_answer = false;
}

static bool receive(struct gpu_reader *reader, struct gpu_answer *answer)
{
    ssize_t size = recv(reader->socket, answer, sizeof *answer, MSG_DONTWAIT);

    if (size != sizeof *answer && (size >= 0 || errno != EAGAIN))
        reader_stop(reader);
    return size == sizeof *answer;
}

bool reader_take(struct gpu_reader *reader, struct gpu_reading *reading)
{
    struct gpu_answer answer;

    while (reader->connected && receive(reader, &answer)) {
        reader->cpu_ns = greater(reader->cpu_ns, answer.cpu_ns);
        if (answer.kind == GPU_LISTED) {
            note_device(reader, &answer.description);
        } else if (answer.kind == GPU_DONE) {
            note_done(reader, &answer);
        } else if (answer.reading.device < reader->device_count
                   && answer.reading.pid_count <= GPU_PIDS_MAX) {
            *reading = answer.reading;
            return true;
        }
    }
    return false;
}

bool reader_is_due(const struct gpu_reader *reader, uint64_t now_ns, uint64_t age_ns)
{
    uint64_t thrifty_ns = COST_RATIO * (reader->cpu_ns - reader->asked_cpu_ns);
    uint64_t longest_ns = lesser(greater(thrifty_ns, GAP_NS_USUAL), GAP_NS_MAX);
    uint64_t gap_ns = lesser(greater(age_ns / READINGS_PER_AGE, GAP_NS_MIN), longest_ns);

    return reader->connected && !reader->owes_answer && now_ns >= reader->asked_ns + gap_ns;
}

void reader_ask(struct gpu_reader *reader, struct gpu_request request, uint64_t now_ns)
{
    reader->asked_ns = now_ns;
    reader->asked_cpu_ns = reader->cpu_ns;
    reader->owes_answer = true;
    if (send(reader->socket, &request, sizeof request, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        reader_stop(reader);
}

const char *reader_problem(const struct gpu_reader *reader, uint64_t now_ns)
{
    bool is_late = reader->owes_answer && now_ns > reader->asked_ns + LATE_NS;

    if (found_nothing(reader))
        return reader->error[0] ? reader->error : "the node has neither NVML nor AMD's driver";
    if (!reader->connected && reader->starts == STARTS_MAX)
        return "the program that reads them keeps failing";
    return is_late || !reader->has_listed ? "their driver did not answer in time" : "";
}
