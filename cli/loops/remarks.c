#include "cli/loops/remarks.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "common/base/text.h"

#define REMARKS_PER_LOOP 8
#define LINE_BYTES 4096

struct remark {
    struct phrase file;
    long line;
    bool vectorized;
    struct phrase text;
};

struct reading {
    json_t *loops;
    size_t seen;
    bool failed; /* for lack of memory */

    /* The YAML document that is being read. */
    struct remark record;
    bool is_of_vectorizer;
    bool in_arguments;
};

/* A remark has the path that the compiler was given, which is often a relative one. */
static bool is_same_file(const char *given, const char *path)
{
    size_t length;

    while (text_starts_with(given, "./") || text_starts_with(given, "../"))
        given = strchr(given, '/') + 1;
    length = strlen(given);
    if (length == 0 || length > strlen(path))
        return false;
    path += strlen(path) - length;
    return strcmp(path, given) == 0 && (*given == '/' || path[-1] == '/');
}

static bool is_on_loop(const struct remark *remark, const json_t *loop)
{
    /* The slash lets a whole relative path match too. */
    return remark->line >= count_at(loop, "line") && remark->line <= count_at(loop, "last_line")
           && is_same_file(remark->file.text, phrase("/%s", text_at(loop, "file")).text);
}

static void add_to_list(struct reading *reading, const struct remark *remark, json_t *list)
{
    json_t *row = json_pack("{s:I, s:b, s:s}", "line", (json_int_t)remark->line, "vectorized",
                            remark->vectorized, "text", remark->text.text);
    bool is_wanted = json_array_size(list) < REMARKS_PER_LOOP;
    const json_t *known;
    size_t i;

    json_array_foreach(list, i, known)
        is_wanted &= !json_equal(known, row);
    reading->failed |= !row || (is_wanted && json_array_append(list, row) < 0);
    json_decref(row);
}

/* Each compiler has one remark that gives no reason, beside those that do. */
static void join(struct reading *reading, struct remark *remark)
{
    json_t *loop;
    size_t i;

    reading->seen++;
    if (text_is_one_of(remark->text.text, "couldn't vectorize loop|loop not vectorized"))
        return;
    text_make_printable(remark->text.text, LIMIT_TEXT_BYTES);
    json_array_foreach(reading->loops, i, loop) {
        if (remark->line > 0 && is_on_loop(remark, loop))
            add_to_list(reading, remark, answer_value(loop, "remarks"));
    }
}

static bool is_of_vectorizer(const char *kind, const char *text)
{
    if (strcmp(kind, "remark") == 0)
        return strstr(text, "=loop-vectorize]") != NULL;
    if (strcmp(kind, "missed") == 0)
        return strstr(text, "vectoriz") || text_starts_with(text, "statement clobbers memory");
    /* Up to gcc 8 all are notes. */
    return text_is_one_of(kind, "optimized|note")
           && (text_starts_with(text, "loop vectorized") || text_starts_with(text, "not vectorized")
               || text_starts_with(text, "loop versioned for vectorization"));
}

/* As "heat.c:12:5: missed: not vectorized: ...". */
static void read_message(struct reading *reading, const char *line)
{
    struct remark remark = {0};
    size_t file_length = strcspn(line, ":");
    char kind[16];
    int start = 0;
    char *end;

    if (!line[file_length])
        return;
    remark.line = strtol(line + file_length + 1, &end, 10);
    if (sscanf(end, ":%*[0-9]: %15[a-z]: %n", kind, &start) != 1 || start == 0
        || !is_of_vectorizer(kind, end + start))
        return;
    remark.file = phrase("%.*s", (int)file_length, line);
    remark.text = phrase("%s", end + start);
    end = strstr(remark.text.text, " [-Rpass");
    if (end)
        *end = '\0';
    remark.vectorized = text_starts_with(remark.text.text, "loop vectorized")
                        || text_starts_with(remark.text.text, "vectorized loop");
    join(reading, &remark);
}

/* Appends a scalar of YAML's, which if it is not quoted ends at any of `ends`. */
static void add_scalar(struct phrase *to, const char *at, const char *ends)
{
    at += strspn(at, " ");
    if (*at != '\'') {
        phrase_add(to, "%.*s", (int)strcspn(at, ends), at);
        return;
    }
    for (at++; *at && (*at != '\'' || *++at == '\''); at++)
        phrase_add(to, "%c", *at);
}

/* clang writes each field of a record on a line that begins with its name. */
static void read_record_line(struct reading *reading, const char *line)
{
    struct remark *record = &reading->record;
    const char *file = strstr(line, "File:");
    const char *number = strstr(line, " Line:");

    if (text_starts_with(line, "--- !")) {
        *record = (struct remark){.vectorized = text_starts_with(line, "--- !Passed")};
        reading->is_of_vectorizer = reading->in_arguments = false;
    } else if (text_starts_with(line, "Pass:")) {
        reading->is_of_vectorizer = strstr(line, " loop-vectorize") != NULL;
    } else if (!reading->is_of_vectorizer) {
        return;
    } else if (text_starts_with(line, "Args:")) {
        reading->in_arguments = true;
    } else if (strcmp(line, "...") == 0) {
        join(reading, record);
    } else if (reading->in_arguments) {
        if (text_starts_with(line, "  - ") && strchr(line, ':'))
            add_scalar(&record->text, strchr(line, ':') + 1, "");
    } else {
        if (file)
            add_scalar(&record->file, file + strlen("File:"), ",");
        if (number)
            record->line = strtol(number + strlen(" Line:"), NULL, 10);
    }
}

static int read_file(struct reading *reading, const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    char line[LINE_BYTES];

    if (!file)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    reading->is_of_vectorizer = false;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\r\n")] = '\0';
        read_message(reading, line);
        read_record_line(reading, line);
    }
    fclose(file);
    return 0;
}

static bool is_wanted(const FTSENT *entry)
{
    if (entry->fts_level == FTS_ROOTLEVEL)
        return entry->fts_info != FTS_D && entry->fts_info != FTS_DP;
    return entry->fts_info == FTS_F
           && fnmatch("*.@(opt.yaml|optinfo)", entry->fts_name, FNM_EXTMATCH) == 0;
}

static int read_files(struct reading *reading, const char *path, struct error *err)
{
    char *paths[] = {(char *)path, NULL};
    FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    const FTSENT *entry;
    int result = 0;

    if (!walk)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    while (result == 0 && (entry = fts_read(walk))) {
        if (is_wanted(entry))
            result = read_file(reading, entry->fts_path, err);
    }
    fts_close(walk);
    return result;
}

int remarks_join(json_t *loops, const char *path, struct error *err)
{
    struct reading reading = {.loops = loops};
    json_t *loop;
    size_t i;

    json_array_foreach(loops, i, loop)
        reading.failed |= json_object_set_new(loop, "remarks", json_array()) < 0;
    if (read_files(&reading, path, err) < 0)
        return -1;
    if (reading.failed)
        return error_set(err, "out of memory for the remarks");
    if (reading.seen == 0)
        return error_set(
            err,
            "%s has no remark on vectorizing; compile with gcc -O3 "
            "-fopt-info-vec-optimized-missed=FILE, or clang -fsave-optimization-record",
            path);
    return 0;
}
