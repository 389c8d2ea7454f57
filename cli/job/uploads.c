#include "cli/job/uploads.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

#include "cli/job/local.h"
#include "common/base/clock.h"
#include "common/base/files.h"

static int read_folder(const char *folder, struct buffer *uploads, struct error *err)
{
    char path[PATH_MAX];
    uint32_t length = 0;

    if (buffer_append(uploads, &length, sizeof length) < 0)
        return error_set(err, "out of memory for a profile");
    if (buffer_read_file(uploads, local_folder_file(path, folder), LIMIT_UPLOAD_BYTES, err) < 0)
        return -1;
    length = htole32((uint32_t)(uploads->size - sizeof length));
    memcpy(uploads->data, &length, sizeof length);
    return 0;
}

static int fetch_uploads(const struct subject *subject, struct buffer *uploads, struct error *err)
{
    struct reply reply = {0};
    struct api api;
    int result = subject_open_route(subject, "profiles", &api, err);

    if (result == 0)
        result = api_request(&api, NULL, deadline_in(API_PATIENCE_MS), &reply, err);
    api_close(&api);
    *uploads = reply.body;
    return result;
}

int uploads_open(struct uploads *uploads, const struct subject *subject, int kind,
                 struct error *err)
{
    int result = kind == SUBJECT_FOLDER ? read_folder(subject->name, &uploads->bytes, err)
                                        : fetch_uploads(subject, &uploads->bytes, err);

    if (result < 0 || !(uploads->rules = local_load_rules(err)))
        return -1;
    uploads->exporter =
        exporter_create(&uploads->bytes, uploads->rules, subject_step(subject), err);
    return uploads->exporter ? 0 : -1;
}

void uploads_close(struct uploads *uploads)
{
    exporter_destroy(uploads->exporter);
    rules_destroy(uploads->rules);
    buffer_release(&uploads->bytes);
}
