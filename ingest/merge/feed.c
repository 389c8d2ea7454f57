#include "ingest/merge/feed.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>

#include "analysis/core/decode.h"
#include "ingest/log.h"
#include "sql.h"

#define UPLOADS_WITHOUT_THREAD 8
#define UPLOADS_BEFORE_TRIM 64

struct unpacked {
    Upload *upload;
    NodeProfile *profile; /* NULL if it could not be read, for this cause */
    struct error cause;
    bool damaged;
};

/* While the second thread runs, `next` and `spent` are its own. */
struct feed {
    struct analysis *analysis;
    size_t count;
    struct unpacked next;
    struct unpacked ready;
    struct unpacked spent;
};

static void unpacked_release(struct unpacked *unpacked)
{
    profile_destroy(unpacked->profile);
    upload_destroy(unpacked->upload);
    *unpacked = (struct unpacked){0};
}

static void *unpack_next(void *data)
{
    struct feed *feed = data;
    const ProtobufCBinaryData *bytes = &feed->next.upload->profile;

    unpacked_release(&feed->spent);
    feed->next.profile = profile_decode(bytes->data, bytes->len, &feed->next.cause);
    feed->next.damaged = !feed->next.profile && errno == EBADMSG;
    return NULL;
}

static int add_ready(struct feed *feed, struct error *err)
{
    const struct unpacked *ready = &feed->ready;

    if (!ready->upload)
        return 0;
    if (!ready->profile && !ready->damaged)
        return error_set(err, "%s", ready->cause.text);
    if (ready->damaged && ready->upload->profile.len > 0)
        log_line("job %u, step %u on %s: %s", ready->upload->job_id, ready->upload->step_id,
                 ready->upload->node, ready->cause.text);
    return analysis_add(feed->analysis, ready->upload, ready->profile, err);
}

static int take_upload(void *data, const void *body, size_t size, struct error *err)
{
    struct feed *feed = data;
    pthread_t thread;
    bool threaded;
    int result;

    if (!(feed->next.upload = upload_decode(body, size, err)))
        return -1;
    /* What the arrival of so many uploads took is free, but in other threads' arenas. */
    if (feed->count == UPLOADS_BEFORE_TRIM)
        malloc_trim(0);
    threaded = ++feed->count > UPLOADS_WITHOUT_THREAD
               && pthread_create(&thread, NULL, unpack_next, feed) == 0;
    result = add_ready(feed, err);
    if (threaded)
        pthread_join(thread, NULL);
    else
        unpack_next(feed);
    feed->spent = feed->ready;
    feed->ready = feed->next;
    feed->next = (struct unpacked){0};
    return result;
}

int feed_uploads(struct analysis *analysis, PGconn *db, const struct db_params *params,
                 struct error *err)
{
    struct feed feed = {.analysis = analysis};
    int count = db_visit(db, sql_read_uploads, params, take_upload, &feed, err);

    if (count > 0 && add_ready(&feed, err) < 0)
        count = -1;
    unpacked_release(&feed.ready);
    unpacked_release(&feed.spent);
    return count;
}
