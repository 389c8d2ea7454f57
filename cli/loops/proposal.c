#include "cli/loops/proposal.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "cli/loops/scoping.h"
#include "common/base/text.h"

#define DIRECTIVE_COLUMNS 68 /* fixed form has 72 */

struct directive {
    enum language language;
    struct buffer text;
    size_t line_start;
    bool failed;
};

static void append(struct directive *directive, const char *text)
{
    directive->failed |= buffer_append(&directive->text, text, strlen(text)) < 0;
}

static void add_clause(struct directive *directive, const char *clause)
{
    static const char *const breaks[] = {[LANGUAGE_C] = " \\\n   ",
                                         [LANGUAGE_FORTRAN] = " &\n!$omp&",
                                         [LANGUAGE_FIXED_FORTRAN] = "\n!$omp&"};

    if (directive->text.size - directive->line_start + strlen(clause) >= DIRECTIVE_COLUMNS) {
        append(directive, breaks[directive->language]);
        directive->line_start = directive->text.size - strlen("!$omp&");
    }
    append(directive, " ");
    append(directive, clause);
}

/* A list that is too long for a line becomes several clauses. */
static void add_list(struct directive *directive, const struct scoping *scoping, enum scope scope,
                     const char *word)
{
    struct phrase names = {""};

    for (size_t i = 0; i < scoping->variables.count; i++) {
        const struct scoped_variable *variable = &scoping->variables.items[i];

        if (variable->scope != scope)
            continue;
        if (*names.text && strlen(names.text) + strlen(variable->name) > DIRECTIVE_COLUMNS - 20) {
            add_clause(directive, phrase("%s(%s)", word, names.text).text);
            names.text[0] = '\0';
        }
        phrase_add(&names, "%s%s", *names.text ? ", " : "", variable->name);
    }
    if (*names.text)
        add_clause(directive, phrase("%s(%s)", word, names.text).text);
}

static void write_directive(struct directive *directive, const struct scoping *scoping)
{
    append(directive, directive->language == LANGUAGE_C ? "#pragma omp parallel for default(none)"
                                                        : "!$omp parallel do default(none)");
    add_list(directive, scoping, SCOPE_SHARED, "shared");
    add_list(directive, scoping, SCOPE_PRIVATE, "private");
    for (size_t i = 0; i < scoping->variables.count; i++) {
        const struct scoped_variable *variable = &scoping->variables.items[i];

        if (variable->scope == SCOPE_REDUCTION)
            add_clause(directive,
                       phrase("reduction(%s:%s)", variable->detail, variable->name).text);
    }
}

static json_t *variables_to_json(const struct scoping *scoping)
{
    static const char *const scopes[] = {"shared", "private", "reduction", "unproved"};
    struct fields list = {json_array()};

    for (size_t i = 0; i < scoping->variables.count; i++) {
        const struct scoped_variable *variable = &scoping->variables.items[i];

        put_item(&list, json_pack("{s:s, s:s, s:s?}", "name", variable->name, "scope",
                                  scopes[variable->scope], "detail", variable->detail));
    }
    return list.json;
}

static size_t count_unproved(const struct scoping *scoping, bool only_with_clause)
{
    size_t count = 0;

    for (size_t i = 0; i < scoping->variables.count; i++) {
        const struct scoped_variable *variable = &scoping->variables.items[i];

        count += variable->scope == SCOPE_UNPROVED && (variable->needs_clause || !only_with_clause);
    }
    return count;
}

/* The last check is that the directive compiles. Other threads would not see the main one's
 * thread-local variables. */
static void confirm(const struct compilation *compilation, long line, const char *directive,
                    struct phrase *obstacle)
{
    struct trial trial = {0};
    struct error err;

    if (compilation_try(compilation, line, directive, &trial, &err) < 0) {
        *obstacle = phrase("%s", err.text);
    } else if (!trial.compiled) {
        const char *error = compiler_error(trial.messages.data);

        *obstacle = phrase("gcc refuses the directive (%.*s)", (int)strcspn(error, "\n"), error);
    } else if (trial.has_thread_locals) {
        *obstacle = phrase("its file uses thread-local variables");
    }
    trial_release(&trial);
}

static bool begins_loop(const char *text, enum language language)
{
    struct phrase line = phrase("%.*s", (int)strcspn(text, "\n"), text);
    const char *pattern = language == LANGUAGE_C
                              ? "*([[:blank:]])for*([[:blank:]])\\(*"
                              : "*([[:blank:]0-9])?(+([[:alnum:]_ ]):*( ))[dD][oO][[:blank:]]*=*";

    return fnmatch(pattern, line.text, FNM_EXTMATCH) == 0;
}

static bool has_conditional_code(const char *text, long lines)
{
    for (; text && lines > 0; lines--, text = source_line(text, 2)) {
        const char *start = text + strspn(text, " \t");

        if (*start == '#' && text_starts_with(start + 1 + strspn(start + 1, " \t"), "if"))
            return true;
    }
    return false;
}

static void find_scoping(struct scoping *scoping, const struct compilation *compilation,
                         const json_t *level)
{
    long line = (long)count_at(level, "line");
    const char *text = source_line(compilation->source, line);
    struct error err;

    if (!text || !begins_loop(text, language_of(compilation->path))) {
        scoping->obstacle = phrase("no counted loop begins on that line");
    } else if (!compilation->choice.flags
               && has_conditional_code(text, (long)count_at(level, "last_line") - line + 2)) {
        scoping->obstacle = phrase("it has an #if, so --flags must give the build's -D options");
    } else if (scoping_find(scoping, compilation, line, &err) < 0) {
        scoping->variables.count = 0;
        scoping->obstacle = phrase("%s", err.text);
    }
}

static json_t *verdict_to_json(const json_t *level, struct scoping *scoping, const char *directive)
{
    struct fields object = {json_object()};

    text_make_printable(scoping->obstacle.text, LIMIT_TEXT_BYTES);
    put_text(&object, "file", text_at(level, "file"));
    put_count(&object, "line", (uint64_t)count_at(level, "line"));
    put_json(&object, "proved",
             json_boolean(!*scoping->obstacle.text && count_unproved(scoping, false) == 0));
    put_text(&object, "directive", directive);
    put_json(&object, "variables", variables_to_json(scoping));
    put_text(&object, "obstacle", scoping->obstacle.text);
    return object.json;
}

/* An unproved directive is given only if default(none) keeps it from compiling as it is. */
static json_t *judge_level(const struct compilation *compilation, const json_t *level)
{
    struct directive directive = {.language = language_of(compilation->path)};
    struct scoping scoping = {0};
    size_t unproved;
    bool is_given;
    json_t *verdict;

    find_scoping(&scoping, compilation, level);
    write_directive(&directive, &scoping);
    unproved = count_unproved(&scoping, false);
    if (!directive.failed && !*scoping.obstacle.text && unproved == 0)
        confirm(compilation, (long)count_at(level, "line"), directive.text.data, &scoping.obstacle);
    is_given = !*scoping.obstacle.text && unproved == count_unproved(&scoping, true);
    verdict = directive.failed
                  ? NULL
                  : verdict_to_json(level, &scoping, is_given ? directive.text.data : NULL);
    buffer_release(&directive.text);
    vector_release(&scoping.variables);
    return verdict;
}

/* Loops of another file, around an inlined function, are left to that file's own hot loops. */
static json_t *judge_levels(const struct compilation *compilation, const json_t *loop)
{
    const json_t *outer = value_at(loop, "outer");
    struct fields list = {json_array()};
    bool proved = false;

    for (size_t i = json_array_size(outer) + 1; i-- > 0 && !proved;) {
        const json_t *level = i > 0 ? json_array_get(outer, i - 1) : loop;
        json_t *verdict;

        if (!text_at_is(level, "file", text_at(loop, "file")))
            continue;
        verdict = judge_level(compilation, level);
        proved = json_is_true(answer_value(verdict, "proved"));
        put_item(&list, verdict);
    }
    return list.json;
}

static json_t *refuse(const json_t *loop, const char *reason)
{
    struct scoping scoping = {.obstacle = phrase("%s", reason)};

    return json_pack("[o]", verdict_to_json(loop, &scoping, NULL));
}

/* Of another user's job only what lies in the reader's folder is compiled, and by its real path,
 * beside which gcc looks for headers. */
static bool read_source(struct proposer *proposer, const char *file)
{
    const struct sources in_folder = {proposer->sources.folder, SOURCES_NO_AUTHOR};
    struct source *source = &proposer->source;
    char real_path[PATH_MAX];

    if (sources_are_own(&proposer->sources))
        return sources_read(&proposer->sources, file, source);
    if (!sources_read(&in_folder, file, source) || !realpath(source->path, real_path))
        return false;
    memcpy(source->path, real_path, sizeof real_path);
    return language_of(real_path) == language_of(file);
}

/* Leaves in `problem` why the file cannot be analysed, if it cannot. */
static void turn_to_file(struct proposer *proposer, const char *file)
{
    proposer_release(proposer);
    proposer->file = file;
    proposer->problem.text[0] = '\0';
    /* A source can include any file that its reader may read, and keep a compiler busy. */
    if (!sources_are_own(&proposer->sources) && !proposer->sources.folder) {
        error_set(&proposer->problem, "another user's source is compiled only with --source DIR");
    } else if (!read_source(proposer, file)) {
        error_set(&proposer->problem, "its file cannot be read; --source DIR says where it is");
    } else {
        proposer->compilation = (struct compilation){.choice = proposer->choice,
                                                     .path = proposer->source.path,
                                                     .source = proposer->source.text.data};
        compilation_analyse(&proposer->compilation, &proposer->problem);
    }
}

json_t *proposals_for(struct proposer *proposer, const json_t *loop)
{
    const char *file = text_at(loop, "file");

    if (language_of(file) == LANGUAGE_OTHER)
        return json_array();
    if (!proposer->file || strcmp(proposer->file, file) != 0)
        turn_to_file(proposer, file);
    return *proposer->problem.text ? refuse(loop, proposer->problem.text)
                                   : judge_levels(&proposer->compilation, loop);
}

void proposer_release(struct proposer *proposer)
{
    compilation_release(&proposer->compilation);
    buffer_release(&proposer->source.text);
    proposer->compilation = (struct compilation){0};
    proposer->source = (struct source){0};
}
