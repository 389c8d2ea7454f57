#include "ingest/merge/feed.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <zstd.h>

#include "analysis/core/analysis.h"
#include "analysis/core/decode.h"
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
};

/* Each upload moves through these three. A second thread may have all but `current`. */
struct feed {
    struct analysis *analysis;
    size_t count;
    size_t inflated_bytes;
    struct unpacked next;
    struct unpacked current;
    struct unpacked spent;
};

static void unpacked_release(struct unpacked *unpacked)
{
    profile_destroy(unpacked->profile);
    upload_destroy(unpacked->upload);
    *unpacked = (struct unpacked){0};
}

static void *work_ahead(void *data)
{
    struct feed *feed = data;
    struct unpacked *next = &feed->next;

    unpacked_release(&feed->spent);
    if (next->upload) {
        next->profile =
            profile_decode(next->upload->profile.data, next->upload->profile.len, &next->cause);
        next->damaged = !next->profile && errno == EBADMSG;
    }
    return NULL;
}

static int add(struct feed *feed, const struct unpacked *unpacked, struct error *err)
{
    const Upload *upload = unpacked->upload;

    if (!unpacked->profile && !unpacked->damaged)
        return error_set(err, "%s", unpacked->cause.text);
    if (unpacked->damaged && upload->profile.len > 0)
        log_line("job %u, step %u on %s: %s", upload->job_id, upload->step_id, upload->node,
                 unpacked->cause.text);
    if (unpacked->profile)
        feed->inflated_bytes += ZSTD_getFrameContentSize(upload->profile.data, upload->profile.len);
    return analysis_add(feed->analysis, upload, unpacked->profile, err);
}

/* Moves each upload on by one stage. */
static int advance(struct feed *feed, struct error *err)
{
    pthread_t thread;
    bool threaded = feed->count > UPLOADS_WITHOUT_THREAD
                    && pthread_create(&thread, NULL, work_ahead, feed) == 0;
    int result = feed->current.upload ? add(feed, &feed->current, err) : 0;

    if (threaded)
        pthread_join(thread, NULL);
    else
        work_ahead(feed);
    feed->spent = feed->current;
    feed->current = feed->next;
    feed->next = (struct unpacked){0};
    return result;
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

    if (count > 0 && add(&feed, &feed.current, err) < 0)
        count = -1;
    unpacked_release(&feed.current);
    unpacked_release(&feed.spent);
    *inflated_bytes += feed.inflated_bytes;
    return count;
}
