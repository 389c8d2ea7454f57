/* POST /api/v1/uploads. A node gives up on an upload after 400, 413 or 422, so those are only for
 * what no server could ever accept. */
#include <errno.h>

#include "analysis/core/decode.h"
#include "common/format/message.h"
#include "common/site/api_terms.h"
#include "ingest/api/routes.h"
#include "ingest/db/health.h"
#include "ingest/db/store.h"
#include "ingest/metrics.h"

/* `cause` is why upload_decode() would not take it. */
static int refuse_envelope(struct request *request, const struct error *cause)
{
    const struct buffer *body = &request->body;
    Upload *upload = (Upload *)message_unpack(&upload__descriptor, body->data, body->size);
    bool later = upload && upload->format_version > FORMAT_VERSION;

    if (!upload && errno != EBADMSG)
        return request_fail(request, &(struct error){"out of memory for an upload"});
    upload_destroy(upload);
    if (later)
        return request_refuse(request, MHD_HTTP_NOT_IMPLEMENTED,
                              "the profile is from a later release: upgrade siteprofd");
    return request_refuse(request, MHD_HTTP_BAD_REQUEST, "%s", cause->text);
}

/* `siteprof doctor` sends one that names no job, to learn whether a real one would be stored. */
static int check_envelope(struct request *request, const Upload *upload)
{
    struct error err;

    if (upload->job_id != 0 && *upload->node)
        return 0;
    if (health_check(request->db, &err) < 0)
        return request_fail(request, &err);
    return request_refuse(request, HTTP_UNPROCESSABLE, "the profile names no Slurm job and node");
}

/* An envelope without a profile still tells that the step ran, and how it ended. */
static int check_profile(struct request *request, const Upload *upload)
{
    struct error err;
    NodeProfile *profile;

    if (upload->profile.len == 0)
        return 0;
    profile = profile_decode(upload->profile.data, upload->profile.len, &err);
    if (!profile && errno != EBADMSG)
        return request_fail(request, &err);
    if (!profile)
        return request_refuse(request, HTTP_UNPROCESSABLE, "job %u on %s: %s", upload->job_id,
                              upload->node, err.text);
    profile_destroy(profile);
    return 0;
}

static int accept_upload(struct request *request, const Upload *upload)
{
    const char *cluster = access_upload_cluster(request, upload->cluster);
    struct error err;
    int stored;

    if (!cluster || check_envelope(request, upload) < 0 || check_profile(request, upload) < 0)
        return -1;
    stored = store_upload(request->db, clusters_find(&request->server->clusters, cluster), upload,
                          &request->body, &err);
    if (stored != 0)
        health_note_upload(stored < 0 ? &err : NULL);
    if (stored < 0)
        return request_fail(request, &err);
    metrics_count(stored ? METRIC_UPLOADS_STORED : METRIC_UPLOADS_REPEATED, 1);
    metrics_count(METRIC_UPLOAD_BYTES, (int64_t)request->body.size);
    return request_answer_json(request, json_pack("{s:b}", "stored", stored));
}

int route_post_upload(struct request *request)
{
    struct error err;
    Upload *upload = upload_decode(request->body.data, request->body.size, &err);
    int result;

    if (!upload)
        return errno == EBADMSG ? refuse_envelope(request, &err) : request_fail(request, &err);
    result = accept_upload(request, upload);
    upload_destroy(upload);
    return result;
}
