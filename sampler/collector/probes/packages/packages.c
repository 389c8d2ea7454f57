/* Which interpreter each process ran, and the installed packages that its stacks passed through. */
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/python_path.h"
#include "common/format/extension.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/packages/distributions.h"
#include "sampler/collector/sources/interpreted.h"

struct stored_package {
    uint64_t key; /* of the path to its top-level folder or file */
    uint32_t language;
    uint32_t name;
    uint32_t version;
};

struct packages_node {
    uint32_t functions_seen;
    uint32_t modules_seen;
    struct distributions distributions;
};

/* Where a file lies among the installed packages. */
struct package_path {
    const char *top; /* the top-level name, within the path */
    int top_length;
    uint64_t key; /* 0 if the file is of no package */
};

static uint64_t package_key(const void *row)
{
    const struct stored_package *package = row;

    return package->key;
}

static struct package_path split_path(const char *path)
{
    struct package_path split = {0};

    if (python_place_of(path, &split.top) != PYTHON_PACKAGE)
        return split;
    split.top_length = (int)strcspn(split.top, "/.");
    split.key = hash_bytes(0, path, (size_t)(split.top - path + split.top_length)) | 1;
    return split;
}

static uint32_t find_package(const struct active_probe *self, uint32_t path)
{
    const struct state *state = self->collector->state;
    struct stored_package row = {.key = split_path(state_text(state, path)).key};

    return row.key ? state_find(state, self->table, &row) : 0;
}

static void note_file(const struct active_probe *self, const struct loader *loader, uint32_t text)
{
    struct state *state = self->collector->state;
    struct packages_node *node = self->node;
    const char *path = state_text(state, text);
    struct package_path split = split_path(path);
    struct stored_package row = {.key = split.key};
    char folder[LIMIT_TEXT_BYTES + 1];
    char top[LIMIT_TEXT_BYTES + 1];
    struct distribution found;
    uint64_t before_ns;

    if (!split.key || find_package(self, text))
        return;
    snprintf(folder, sizeof folder, "%.*s", (int)(split.top - path), path);
    snprintf(top, sizeof top, "%.*s", split.top_length, split.top);
    before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    found = distributions_find(&node->distributions, loader->process_fd, folder, top,
                               loader->start_ns + state->totals->epoch_offset_ns);
    self->collector->symbolizer->loading_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    row.language = state_add_text(state, interpreted_language(LANGUAGE_PYTHON));
    row.name = state_add_text(state, found.name);
    row.version = state_add_text(state, found.version);
    if (row.language && row.name)
        state_find_or_add(state, self->table, &row);
}

/* At first sight, while the process's own view of the files can still be had. */
static void note_new_files(const struct active_probe *self, const struct loader *loader)
{
    const struct state *state = self->collector->state;
    struct packages_node *node = self->node;

    while (node->functions_seen < state_count(state, TABLE_FUNCTIONS))
        note_file(self, loader, state->functions[++node->functions_seen].source.file);
    while (node->modules_seen < state_count(state, TABLE_MODULES))
        note_file(self, loader, state->modules[++node->modules_seen].path);
}

static void update(const struct active_probe *self, struct watch *watch)
{
    union interpreter_word *record = probe_record(self, watch->number);

    if (watch->header)
        record->word = watch->header->areas[AREA_SOURCES].words[0];
    if (record->word)
        note_new_files(self, &watch->loader);
}

/* Brief tasks have ended before their samples are read. */
static void note_the_rest(const struct active_probe *self)
{
    note_new_files(self, &(struct loader){.process_fd = -1, .start_ns = self->collector->now_ns});
}

static bool add_interpreter(const struct interpreter_version *version, ProfileProcess *process,
                            struct arena *arena)
{
    ProfileInterpreter message = PROFILE_INTERPRETER__INIT;
    char text[16] = "";

    message.language = (char *)interpreted_language(version->language);
    if (!version->major || !*message.language)
        return true;
    if (version->patch != VERSION_UNTOLD)
        snprintf(text, sizeof text, "%u.%u.%u", version->major, version->minor, version->patch);
    else if (version->minor != VERSION_UNTOLD)
        snprintf(text, sizeof text, "%u.%u", version->major, version->minor);
    message.version = text;
    message.frames_read = version->readable != 0;
    message.free_threaded = version->free_threaded != 0;
    return extension_add(&process->base, &message.base, arena) == 0;
}

static bool add_packages(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    const struct stored_package *rows = state_row(state, self->table, 1);
    uint32_t count = state_count(state, self->table);
    ProfilePackage *messages = arena_array(arena, count, sizeof *messages);

    profile->packages = arena_array(arena, count, sizeof(ProfilePackage *));
    if (!messages || !profile->packages)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        profile_package__init(&messages[i]);
        messages[i].language = (char *)state_text(state, rows[i].language);
        messages[i].name = (char *)state_text(state, rows[i].name);
        messages[i].version = (char *)state_text(state, rows[i].version);
        profile->packages[profile->n_packages++] = &messages[i];
    }
    return true;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    for (size_t i = 0; i < profile->n_processes; i++) {
        const union interpreter_word *record = probe_record(self, i + 1);

        if (!add_interpreter(&record->version, profile->processes[i], arena))
            return false;
    }
    for (size_t i = 0; i < profile->n_functions; i++) {
        ProfileSource *source = profile->functions[i]->source;

        if (source)
            source->package = find_package(self, state->functions[i + 1].source.file);
    }
    for (size_t i = 0; i < profile->n_modules; i++)
        profile->modules[i]->package = find_package(self, state->modules[i + 1].path);
    return add_packages(self, profile, arena);
}

static void release(const struct active_probe *self)
{
    struct packages_node *node = self->node;

    distributions_release(&node->distributions);
}

const struct probe packages_probe = {
    .node_bytes = sizeof(struct packages_node),
    .record_bytes = sizeof(union interpreter_word),
    .tables = {{sizeof(struct stored_package), LIMIT_PACKAGES, package_key}},
    .on_update = update,
    .before_snapshot = note_the_rest,
    .to_snapshot = describe,
    .release = release,
};
