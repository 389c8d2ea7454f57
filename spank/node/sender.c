#include "spank/node/sender.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/progress.h"
#include "common/base/text.h"
#include "spank/node/pace.h"

#define REQUEST_MS_MAX 60000

/* With less time than this left, a failure would say nothing about the server. */
#define REQUEST_MS_LEAST 200

enum outcome {
    OUTCOME_STORED,
    OUTCOME_REJECTED,
    OUTCOME_RETRY,
};

static enum outcome post(struct sender *sender, const struct buffer *encoded, struct error *err)
{
    int left_ms = deadline_left_ms(sender->deadline);
    struct reply reply = {0};
    int result;

    if (left_ms < REQUEST_MS_LEAST) {
        error_set(err, "no time was left to reach %s", sender->node->config->url);
        return OUTCOME_RETRY;
    }
    if (!sender->client && !(sender->client = client_create(sender->node->config, err)))
        return OUTCOME_RETRY;
    result = client_request(sender->client, "/api/v1/uploads", encoded,
                            deadline_in(left_ms < REQUEST_MS_MAX ? left_ms : REQUEST_MS_MAX),
                            &reply, err);
    buffer_release(&reply.body);
    if (result == 0) {
        if (sender->sent++ == 0)
            pace_note_success(sender->node);
        return OUTCOME_STORED;
    }
    if (reply.status == 400 || reply.status == 413 || reply.status == 422) {
        sender->rejected++;
        sender->rejection = *err;
        return OUTCOME_REJECTED;
    }
    pace_note_failure(sender->node, reply.retry_after_s, err);
    return OUTCOME_RETRY;
}

int sender_send_bytes(struct sender *sender, const struct buffer *encoded, struct error *err)
{
    return post(sender, encoded, err) == OUTCOME_STORED ? 0 : -1;
}

/* The lock only saves work: an upload that is sent twice is stored once. */
static int send_entry(struct sender *sender, const struct spool *spool,
                      const struct spool_entry *entry, struct error *err)
{
    int fd = openat(spool->fd, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    enum outcome outcome = OUTCOME_STORED;
    struct buffer encoded = {0};

    if (fd >= 0 && (flock(fd, LOCK_EX | LOCK_NB) == 0 || sender->relies_on_none)
        && buffer_read_fd(&encoded, fd, LIMIT_UPLOAD_BYTES) == 0) {
        outcome = post(sender, &encoded, err);
        if (outcome == OUTCOME_STORED)
            spool_remove(spool, entry);
        if (outcome == OUTCOME_REJECTED && !entry->rejected) {
            syslog(LOG_WARNING, "set aside %s/%s: %s", spool->path, entry->name, err->text);
            spool_set_aside(spool, entry);
        }
    }
    close_if_open(fd);
    buffer_release(&encoded);
    return outcome == OUTCOME_RETRY ? -1 : 0;
}

int sender_send_spool(struct sender *sender, struct spool *spool, const char *prefix,
                      struct error *err)
{
    int result = spool_list(spool, err);

    for (size_t i = 0; result == 0 && i < spool->entries.count; i++) {
        progress_show("sending %zu of %zu", i + 1, spool->entries.count);
        if ((sender->resends_rejected || !spool->entries.items[i].rejected)
            && text_starts_with(spool->entries.items[i].name, prefix))
            result = send_entry(sender, spool, &spool->entries.items[i], err);
    }
    progress_hide();
    return result;
}

void sender_close(struct sender *sender)
{
    client_destroy(sender->client);
    sender->client = NULL;
}
