#include "ingest/merge/feed.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <zstd.h>

#include "analysis/core/decode.h"
#include "analysis/core/draft.h"
#include "ingest/log.h"
#include "sql.h"

#define UPLOADS_WITHOUT_THREAD 8
#define UPLOADS_BEFORE_TRIM 64

/* An upload at one of the feed's stages, or {0}. */
struct unpacked {
    Upload *upload;
    NodeProfile *profile; /* NULL if it could not be read, for this cause */
    struct error cause;
    bool damaged;
    struct draft draft;
};

/* Each upload moves through these four. While the second thread runs, all but `measured` are its
 * own.
 */
struct feed {
    struct analysis *analysis;
    size_t count;
    size_t inflated_bytes;
    struct unpacked next;
    struct unpacked started;
    struct unpacked measured;
    struct unpacked spent;
};

static void unpacked_release(struct unpacked *unpacked)
{
    draft_release(&unpacked->draft);
    profile_destroy(unpacked->profile);
    upload_destroy(unpacked->upload);
    *unpacked = (struct unpacked){0};
}

static void *work_ahead(void *data)
{
    struct feed *feed = data;
    struct unpacked *next = &feed->next;

    unpacked_release(&feed->spent);
    if (feed->started.upload)
        draft_measure(&feed->started.draft);
    if (next->upload) {
        next->profile =
            profile_decode(next->upload->profile.data, next->upload->profile.len, &next->cause);
        next->damaged = !next->profile && errno == EBADMSG;
    }
    return NULL;
}

static int start(struct feed *feed, struct unpacked *unpacked, struct error *err)
{
    const Upload *upload = unpacked->upload;

    if (!unpacked->profile && !unpacked->damaged)
        return error_set(err, "%s", unpacked->cause.text);
    if (unpacked->damaged && upload->profile.len > 0)
        log_line("job %u, step %u on %s: %s", upload->job_id, upload->step_id, upload->node,
                 unpacked->cause.text);
    if (unpacked->profile)
        feed->inflated_bytes += ZSTD_getFrameContentSize(upload->profile.data, upload->profile.len);
    draft_start(&unpacked->draft, feed->analysis, upload, unpacked->profile);
    return 0;
}

/* Moves each upload on by one stage. */
static int advance(struct feed *feed, struct error *err)
{
    pthread_t thread;
    bool threaded = feed->count > UPLOADS_WITHOUT_THREAD
                    && pthread_create(&thread, NULL, work_ahead, feed) == 0;
    int result = feed->measured.upload ? draft_finish(&feed->measured.draft, err) : 0;

    if (threaded)
        pthread_join(thread, NULL);
    else
        work_ahead(feed);
    feed->spent = feed->measured;
    feed->measured = feed->started;
    feed->started = feed->next;
    feed->next = (struct unpacked){0};
    return result == 0 && feed->started.upload ? start(feed, &feed->started, err) : result;
}

static int take_upload(void *data, const void *body, size_t size, struct error *err)
{
    struct feed *feed = data;

    if (!(feed->next.upload = upload_decode(body, size, err)))
        return -1;
    /* What the arrival of so many uploads took is free, but in other threads' arenas. */
    if (feed->count++ == UPLOADS_BEFORE_TRIM)
        malloc_trim(0);
    return advance(feed, err);
}

int feed_uploads(struct analysis *analysis, PGconn *db, const struct db_params *params,
                 size_t *inflated_bytes, struct error *err)
{
    struct feed feed = {.analysis = analysis};
    int count = db_visit(db, sql_read_uploads, params, take_upload, &feed, err);

    while (count > 0 && (feed.started.upload || feed.measured.upload)) {
        if (advance(&feed, err) < 0)
            count = -1;
    }
    unpacked_release(&feed.started);
    unpacked_release(&feed.measured);
    unpacked_release(&feed.spent);
    *inflated_bytes += feed.inflated_bytes;
    return count;
}
