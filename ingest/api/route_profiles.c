/* GET /api/v1/profiles/JOBID. The uploads are read in batches as the client takes them, so a slow
 * one holds one batch and no connection to the database. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/bounds.h"
#include "ingest/api/lanes.h"
#include "ingest/api/route_jobs.h"
#include "ingest/api/routes.h"
#include "ingest/log.h"
#include "sql.h"

#define BATCH_BYTES MIB
#define BLOCK_BYTES (64 * KIB)

struct stream {
    struct pool *pool;
    struct portion portion;
    int64_t batch_uploads;
    int64_t uploads_left; /* of those that were there at the start */
    struct buffer batch;
    size_t sent;  /* of the batch */
    Upload *last; /* that was read; NULL at first */
    bool failed;
};

int route_append_upload(void *context, const void *body, size_t size, struct error *err)
{
    struct buffer *uploads = context;
    uint32_t length = htole32((uint32_t)size);

    if (buffer_append(uploads, &length, sizeof length) < 0
        || buffer_append(uploads, body, size) < 0)
        return error_set(err, "out of memory for a job's profiles");
    return 0;
}

static int take_upload(void *context, const void *body, size_t size, struct error *err)
{
    struct stream *stream = context;

    upload_destroy(stream->last);
    stream->last = upload_decode(body, size, err);
    stream->uploads_left--;
    return stream->last ? route_append_upload(&stream->batch, body, size, err) : -1;
}

static int read_batch(struct stream *stream, struct error *err)
{
    const struct portion *portion = &stream->portion;
    PGconn *db = pool_take(stream->pool, err);
    struct db_params params = {0};
    int count;

    if (!db)
        return -1;
    job_key_add(&params, &portion->key);
    db_add_number_if(&params, portion->step_id != ANY, portion->step_id);
    db_add_number(&params, stream->last ? (int64_t)stream->last->step_id : -1);
    db_add_text(&params, stream->last ? stream->last->node : "");
    db_add_number(&params, stream->batch_uploads);
    count = db_visit(db, sql_read_next_uploads, &params, take_upload, stream, err);
    pool_give_back(stream->pool, db);
    if (count == 0 && stream->uploads_left > 0)
        return error_set(err, "they were deleted meanwhile");
    return count;
}

/* A proxy may hide that an answer broke off, so a failure ends it with a part of a length. */
static ssize_t send_block(void *context, uint64_t position, char *block, size_t room)
{
    struct stream *stream = context;
    struct error err;
    size_t size;

    (void)position;
    if (stream->failed)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (stream->sent == stream->batch.size) {
        stream->sent = stream->batch.size = 0;
        stream->failed = read_batch(stream, &err) < 0;
    }
    if (stream->failed) {
        log_line("cannot send the profiles of a job: %s", err.text);
        block[0] = 1;
        return 1;
    }
    size = lesser(room, stream->batch.size - stream->sent);
    if (size == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(block, stream->batch.data + stream->sent, size);
    stream->sent += size;
    return (ssize_t)size;
}

static void stream_destroy(void *context)
{
    struct stream *stream = context;

    upload_destroy(stream->last);
    buffer_release(&stream->batch);
    free(stream);
}

static int answer_with_stream(struct request *request, const struct portion *portion,
                              const struct weight *weight)
{
    struct stream *stream = malloc(sizeof *stream);
    struct MHD_Response *response = NULL;

    if (stream) {
        *stream = (struct stream){request->server->pools[POOL_READERS], *portion,
                                  .batch_uploads = 1 + (int64_t)BATCH_BYTES / (weight->largest + 1),
                                  .uploads_left = weight->uploads};
        response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, send_block,
                                                     stream, stream_destroy);
    }
    if (response)
        return request_answer(request, MHD_HTTP_OK, response, "application/octet-stream");
    free(stream);
    return request_fail(request, &(struct error){"out of memory for a job's profiles"});
}

static int answer_with_uploads(struct request *request, const PGresult *found, int64_t step_id)
{
    struct portion portion = {job_key_read(found), .step_id = step_id};
    struct weight weight;

    if (lanes_weigh(request, &portion, &weight) < 0)
        return -1;
    if (weight.uploads == 0)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "no such node profile of job %s is kept",
                              request->rest);
    if (weight.bytes > (int64_t)PROFILES_MAX_BYTES)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "the profiles of job %s are too large to send; ask for one step",
                              request->rest);
    return answer_with_stream(request, &portion, &weight);
}

int route_get_profiles(struct request *request)
{
    static const char *const parameters[] = {"step", JOB_PARAMETERS, NULL};

    return route_serve_job(request, parameters, answer_with_uploads);
}
