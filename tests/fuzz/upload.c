/* For libFuzzer: all that siteprofd does with an upload's bytes, short of the database.
 *
 * An input is read as an envelope, and also as an uncompressed profile, since a mutation would
 * hardly ever get past zstd's checksum. */
#include <stdlib.h>
#include <zstd.h>

#include "analysis/core/analysis.h"
#include "analysis/report/report.h"
#include "common/format/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What passes validation must give a report. */
static void analyse(const Upload *upload)
{
    static struct rules *rules;
    struct error err;
    struct analysis *analysis;
    const struct job *job;
    json_t *report;

    if (!rules && !(rules = rules_load("", &err)))
        abort();
    analysis = analysis_create(rules, &err);
    if (!analysis || analysis_add_upload(analysis, upload, &err) < 0
        || !(job = analysis_finish(analysis, &err)) || !(report = report_to_json(job, NULL, &err)))
        abort();
    json_decref(report);
    analysis_destroy(analysis);
}

static void try_as_profile(const uint8_t *data, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    Upload upload = UPLOAD__INIT;

    upload.profile.data = malloc(room);
    upload.profile.len = ZSTD_compress(upload.profile.data, room, data, size, 1);
    analyse(&upload);
    free(upload.profile.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    Upload *upload = upload_decode(data, size, &err);

    if (upload)
        analyse(upload);
    upload_destroy(upload);
    try_as_profile(data, size);
    return 0;
}
