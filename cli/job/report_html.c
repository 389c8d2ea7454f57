/* `siteprof report --html`: the job's page as one file, with the pages' code and the API's answers
 * in it as JSON. Its policy lets it load nothing from anywhere. */
#include "cli/job/report_html.h"

#include <dirent.h>
#include <errno.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/tree.h"
#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "cli/cli.h"
#include "cli/job/uploads.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/prefix.h"

#define RUNS_WITH_TREES 5
#define LOADER "saved-loader.js"
#define OUT_OF_MEMORY "out of memory for a report"

static const char page_head[] =
    "<!doctype html>\n"
    "<html lang=\"en\">\n"
    "<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'sha256-%s' blob:; style-src blob:; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n"
    "<title>siteprof</title>\n"
    "<body>\n"
    "<noscript>This report needs JavaScript: save it, and open it in a browser.</noscript>\n"
    "<div id=\"app\"></div>\n";

/* Those of the pages' folders that a job's page draws on. */
static const char *const folders[] = {"",        "components/", "lib/",       "style/",
                                      "vendor/", "views/",      "views/job/", NULL};

static int add_file(json_t *files, const char *root, const char *name, struct error *err)
{
    struct buffer text = {0};
    char path[2 * PATH_MAX];
    int result;

    snprintf(path, sizeof path, "%s/%s", root, name);
    result = buffer_read_file(&text, path, MIB, err);
    if (result == 0 && json_object_set_new(files, name, json_string(text.data ?: "")) < 0)
        result = error_set(err, "%s is no text in UTF-8", path);
    buffer_release(&text);
    return result;
}

static int add_folder(json_t *files, const char *root, const char *folder, struct error *err)
{
    char path[PATH_MAX];
    const struct dirent *entry;
    DIR *entries =
        snprintf(path, sizeof path, "%s/%s", root, folder) < PATH_MAX ? opendir(path) : NULL;
    int result = 0;

    if (!entries)
        return error_set(err, "cannot read the pages in %s (%s)", path, strerror(errno));
    while (result == 0 && (entry = readdir(entries))) {
        snprintf(path, sizeof path, "%s%s", folder, entry->d_name);
        if (entry->d_name[0] != '.' && strchr(entry->d_name, '.'))
            result = add_file(files, root, path, err);
    }
    closedir(entries);
    return result;
}

static int read_pages(json_t *files, struct error *err)
{
    char root[PATH_MAX];

    prefix_path(root, PREFIX_PAGES);
    for (const char *const *folder = folders; *folder; folder++) {
        if (add_folder(files, root, *folder, err) < 0)
            return -1;
    }
    return answer_value(files, LOADER) ? 0 : error_set(err, "%s has no " LOADER, root);
}

static const char *stacks_word(const struct tree_options *options)
{
    return options->raw ? "raw" : "charged";
}

static const char *threads_word(const struct tree_options *options)
{
    return options->all_threads ? "all" : "main";
}

static json_t *fetch_tree(const struct subject *subject, const struct tree_options *options,
                          struct error *err)
{
    json_t *tree = NULL;
    struct api api;
    char run[16];

    snprintf(run, sizeof run, "%u", options->run);
    if (subject_open_route(subject, "trees", &api, err) == 0
        && api_add_parameter(&api, "run", run, err) == 0
        && api_add_parameter(&api, "stacks", stacks_word(options), err) == 0
        && api_add_parameter(&api, "threads", threads_word(options), err) == 0
        && (!options->gpu || api_add_parameter(&api, "metric", "gpu", err) == 0))
        tree = api_get(&api, "calls", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return tree;
}

/* `exporter` has a folder's uploads, and is NULL for a job. `place` is the run's in the file. */
static int add_trees_of_run(json_t *trees, const struct subject *subject, struct exporter *exporter,
                            const json_t *run, size_t place, struct error *err)
{
    int of_host = count_at(run, "threads") > 1 ? 4 : 2;
    int of_gpu = json_array_size(value_at(value_at(run, "kernels"), "rows")) > 0 ? 2 : 0;

    for (int kind = 0; kind < of_host + of_gpu; kind++) {
        struct tree_options options = {.run = subject->run ?: (uint32_t)place,
                                       .raw = kind % 2,
                                       .all_threads = kind >= 2 && kind < of_host,
                                       .gpu = kind >= of_host};
        json_t *tree =
            exporter ? tree_to_json(exporter, &options, err) : fetch_tree(subject, &options, err);
        char key[48];

        snprintf(key, sizeof key, "%u %s %s", options.run, stacks_word(&options),
                 options.gpu ? "gpu" : threads_word(&options));
        if (!tree)
            return -1;
        if (json_object_set_new(trees, key, tree) < 0)
            return error_set(err, OUT_OF_MEMORY);
    }
    return 0;
}

static int add_trees(json_t *trees, const struct subject *subject, const json_t *runs,
                     struct error *err)
{
    struct uploads uploads = {0};
    int kind = subject_kind(subject);
    int result = kind == SUBJECT_FOLDER ? uploads_open(&uploads, subject, kind, err) : 0;

    for (size_t i = 0; result == 0 && i < json_array_size(runs) && i < RUNS_WITH_TREES; i++)
        result =
            add_trees_of_run(trees, subject, uploads.exporter, json_array_get(runs, i), i + 1, err);
    uploads_close(&uploads);
    return result;
}

/* The file goes to other people, so the link and its secret stay out. Without the stacks, which the
 * site may have deleted, the rest is still worth having. */
static json_t *gather_answers(const struct subject *subject, json_t *report)
{
    json_t *trees = json_object();
    struct error err;
    bool whole = add_trees(trees, subject, value_at(report, "runs"), &err) == 0;

    if (!whole)
        fprintf(stderr, "siteprof: the file lacks flame graphs: %s\n", err.text);
    json_object_del(report, "url");
    return json_pack("{s:O, s:o, s:o?}", "report", report, "trees", trees, "trees_missing",
                     whole ? NULL : json_string(err.text));
}

/* Only a '<' can end the element, and in JSON it stands only in strings, where it can be escaped.
 */
static int print_escaped(const char *text, size_t size, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stdout);
        else
            putchar(text[i]);
    }
    return 0;
}

static int print_data(const char *id, const json_t *json)
{
    int result;

    printf("<script type=\"application/json\" id=\"%s\">", id);
    result = json_dump_callback(json, print_escaped, NULL,
                                REPORT_JSON_FLAGS | JSON_COMPACT | JSON_ENSURE_ASCII);
    puts("</script>");
    return result;
}

static int print_page(const json_t *files, const json_t *answers)
{
    const char *loader = json_string_value(answer_value(files, LOADER));
    unsigned char digest[SHA256_DIGEST_LENGTH];
    unsigned char hash[2 * SHA256_DIGEST_LENGTH];

    SHA256((const unsigned char *)loader, strlen(loader), digest);
    EVP_EncodeBlock(hash, digest, sizeof digest);
    printf(page_head, hash);
    if (print_data("saved-answers", answers) < 0 || print_data("saved-files", files) < 0)
        return -1;
    printf("<script type=\"module\">%s</script>\n", loader);
    return 0;
}

int report_print_html(const struct subject *subject, json_t *report)
{
    json_t *files = json_object();
    json_t *answers = NULL;
    struct error err;
    int result = read_pages(files, &err);

    if (result == 0
        && (!(answers = gather_answers(subject, report)) || print_page(files, answers) < 0))
        result = error_set(&err, OUT_OF_MEMORY);
    json_decref(answers);
    json_decref(files);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}
