#include "common/format/upload.h"

#include <errno.h>

#include "common/base/limits.h"
#include "common/format/message.h"

int upload_encode(const Upload *upload, struct buffer *out, struct error *err)
{
    if (message_pack(&upload->base, out) < 0)
        return error_set(err, "out of memory for an upload");
    return 0;
}

static int upload_validate(const Upload *upload, struct error *err)
{
    if (upload->format_version == 0)
        return error_set(err, "this is not a siteprof profile");
    if (upload->format_version > FORMAT_VERSION)
        return error_set(err,
                         "the profile has format %u, and this siteprof reads up to %d: upgrade it",
                         upload->format_version, FORMAT_VERSION);
    if (upload->start_us > LIMIT_TIME_US || upload->end_us > LIMIT_TIME_US)
        return error_set(err, "the profile is dated after the year 2200: check the node's clock");
    if (upload->step_nodes > LIMIT_RANKS || upload->step_tasks > LIMIT_RANKS
        || upload->node_tasks > LIMIT_RANKS || upload->node_cpus > LIMIT_RANKS)
        return error_set(err, "the profile counts more than %d nodes, tasks or CPUs", LIMIT_RANKS);
    if (upload->sequence > INT64_MAX)
        return error_set(err, "the profile's sequence number is out of range");
    return 0;
}

Upload *upload_decode(const void *data, size_t size, struct error *err)
{
    Upload *upload;

    if (size > LIMIT_UPLOAD_BYTES) {
        error_set(err, "the profile is larger than %lu MiB", LIMIT_UPLOAD_BYTES / MIB);
        errno = EBADMSG;
        return NULL;
    }
    upload = (Upload *)message_unpack(&upload__descriptor, data, size);
    if (!upload) {
        error_set(err, errno == EBADMSG ? "this is not a siteprof profile, or it is damaged"
                                        : "out of memory for an upload");
        return NULL;
    }
    if (upload_validate(upload, err) < 0) {
        upload_destroy(upload);
        errno = EBADMSG;
        return NULL;
    }
    return upload;
}

void upload_destroy(Upload *upload)
{
    message_destroy(upload);
}
