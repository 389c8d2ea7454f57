#include "cli/job/local.h"

#include <endian.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/core/analysis.h"
#include "analysis/core/decode.h"
#include "analysis/report/notes.h"
#include "analysis/report/report.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/progress.h"
#include "common/site/config.h"

struct local {
    struct rules *rules;
    struct analysis *analysis;
};

struct rules *local_load_rules(struct error *err)
{
    struct config *config = config_load_or_defaults(err);
    struct rules *rules = config ? rules_load(config->rules_file, err) : NULL;

    config_destroy(config);
    return rules;
}

static int local_open(struct local *local, const uint32_t *step, struct error *err)
{
    local->rules = local_load_rules(err);
    local->analysis = local->rules ? analysis_create(local->rules, err) : NULL;
    if (local->analysis && step)
        analysis_restrict_to_step(local->analysis, *step);
    return local->analysis ? 0 : -1;
}

static json_t *local_finish(struct local *local, struct error *err)
{
    const struct job *job = analysis_finish(local->analysis, err);
    json_t *report = job ? report_to_json(job, NULL, err) : NULL;

    if (!report || report_add_notes(report) == 0)
        return report;
    json_decref(report);
    error_set(err, "out of memory for a report");
    return NULL;
}

static void local_close(struct local *local)
{
    analysis_destroy(local->analysis);
    rules_destroy(local->rules);
}

char *local_folder_file(char path[PATH_MAX], const char *folder)
{
    snprintf(path, PATH_MAX, "%s/" RUN_FOLDER_UPLOAD, folder);
    return path;
}

bool local_is_run_folder(const char *folder)
{
    char path[PATH_MAX];

    return access(local_folder_file(path, folder), F_OK) == 0;
}

/* A folder's one profile is all there is, so damage to it is an error and not a footnote. */
static int add_file(struct local *local, const char *path, struct error *err)
{
    struct buffer bytes = {0};
    Upload *upload;
    NodeProfile *profile;
    int result;

    if (buffer_read_file(&bytes, path, LIMIT_UPLOAD_BYTES, err) < 0) {
        buffer_release(&bytes);
        return -1;
    }
    upload = upload_decode(bytes.data, bytes.size, err);
    profile = upload ? profile_decode(upload->profile.data, upload->profile.len, err) : NULL;
    if (profile)
        result = analysis_add(local->analysis, upload, profile, err);
    else
        result = error_set(err, "%s: %s", path, err->text);
    profile_destroy(profile);
    upload_destroy(upload);
    buffer_release(&bytes);
    return result;
}

json_t *local_report_of_folder(const char *folder, const uint32_t *step, struct error *err)
{
    struct local local;
    char path[PATH_MAX];
    json_t *report = NULL;

    progress_show("analysing %s", folder);
    if (local_open(&local, step, err) == 0
        && add_file(&local, local_folder_file(path, folder), err) == 0)
        report = local_finish(&local, err);
    progress_hide();
    local_close(&local);
    return report;
}

/* An upload that is cut short or damaged is passed over: the report says that it is partial. */
static int add_stream(struct local *local, FILE *in, struct error *err)
{
    uint32_t length;
    int result = 0;

    while (result == 0 && fread(&length, sizeof length, 1, in) == 1
           && le32toh(length) <= LIMIT_UPLOAD_BYTES) {
        size_t size = le32toh(length);
        char *bytes = malloc(size + 1);
        Upload *upload = NULL;

        if (!bytes)
            return error_set(err, "out of memory for an upload");
        if (fread(bytes, 1, size, in) == size)
            upload = upload_decode(bytes, size, NULL);
        free(bytes);
        if (upload)
            result = analysis_add_upload(local->analysis, upload, err);
        upload_destroy(upload);
    }
    return result;
}

json_t *local_report_of_stream(FILE *in, const uint32_t *step, struct error *err)
{
    struct local local;
    json_t *report = NULL;

    if (local_open(&local, step, err) == 0 && add_stream(&local, in, err) == 0)
        report = local_finish(&local, err);
    local_close(&local);
    return report;
}
