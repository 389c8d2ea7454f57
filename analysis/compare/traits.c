#include "analysis/compare/traits.h"

#include "analysis/compare/build.h"
#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "analysis/sections/workload/workload.h"
#include "common/base/text.h"

#define NODES_NAMED_MAX 8
#define DIFFERENCES_MAX 40
#define MOST_SHARE 0.7
#define FEW_SHARE 0.2
#define UNKNOWN_BUILD "no build id"

static int set_trait(json_t *traits, const char *kind, const char *name, const char *value)
{
    struct phrase key =
        name ? phrase("%s %s", kind, phrase_cut(name, 200).text) : phrase("%s", kind);

    text_make_printable(key.text, sizeof key.text - 1);
    return *value ? json_object_set_new(traits, key.text, json_string(value)) : 0;
}

static int add_builds(json_t *traits, const json_t *run)
{
    const json_t *file;
    int failed = 0;
    size_t i;

    json_array_foreach(value_at(run, "libraries"), i, file) {
        const char *name = text_at(file, "name");
        struct phrase build = build_of_library(file);

        /* That is part of the kernel. */
        if (text_starts_with(name, "linux-vdso."))
            continue;
        failed |= set_trait(traits, strstr(name, ".so") ? "library" : "program", name,
                            *build.text ? build.text : UNKNOWN_BUILD);
    }
    return failed;
}

static int add_modules(json_t *traits, const json_t *run)
{
    const json_t *module;
    int failed = 0;
    size_t i;

    json_array_foreach(value_at(run, "modules"), i, module) {
        const char *whole = json_string_value(module) ?: "";
        const char *version = strrchr(whole, '/') ?: whole + strlen(whole);

        failed |=
            set_trait(traits, "module", phrase("%.*s", (int)(version - whole), whole).text, whole);
    }
    return failed;
}

static struct phrase name_nodes(const json_t *run)
{
    const json_t *rows = value_at(run, "node_rows");
    struct phrase names = {""};

    for (size_t i = 0; i < json_array_size(rows) && i < NODES_NAMED_MAX; i++)
        phrase_add(&names, "%s%s", i ? "," : "",
                   phrase_cut(text_at(json_array_get(rows, i), "node"), 24).text);
    if (count_at(run, "nodes") > NODES_NAMED_MAX)
        phrase_add(&names, ",...");
    return names;
}

json_t *traits_of_run(const json_t *job, const json_t *run)
{
    json_t *traits = json_object();
    bool tagged = text_starts_with(text_at(run, "workload"), WORKLOAD_BY_TAG);

    if (add_builds(traits, run) < 0 || add_modules(traits, run) < 0
        || set_trait(traits, "kernel", NULL, text_at(run, "kernel")) < 0
        || set_trait(traits, "mode", NULL, text_at(job, "mode")) < 0
        || set_trait(traits, "input", NULL, tagged ? text_at(run, "fingerprint") : "") < 0
        || set_trait(traits, TRAIT_NODES, NULL, name_nodes(run).text) < 0) {
        json_decref(traits);
        return NULL;
    }
    return traits;
}

/* An absent trait has the value "". */
static double share_with(const json_t *runs, const char *key, const char *value)
{
    const json_t *traits;
    double count = 0;
    size_t i;

    json_array_foreach(runs, i, traits)
        count += answer_text_is(traits, key, value);
    return count / (double)json_array_size(runs);
}

static const char *commonest(const json_t *runs, const char *key)
{
    const char *best = "";
    const json_t *traits;
    size_t i;

    json_array_foreach(runs, i, traits) {
        if (share_with(runs, key, answer_text(traits, key)) > share_with(runs, key, best))
            best = answer_text(traits, key);
    }
    return best;
}

static bool have_build(const json_t *runs, const char *build)
{
    const json_t *value;
    const char *key;
    json_t *traits;
    size_t i;

    json_array_foreach(runs, i, traits) {
        json_object_foreach(traits, key, value) {
            if (strcmp(json_string_value(value) ?: "", build) == 0)
                return strcmp(build, UNKNOWN_BUILD) != 0;
        }
    }
    return false;
}

/* A file that was not hashed may be any that was; and a link or a copy has another name. */
static bool may_be_one_build(const json_t *before, const json_t *after, const char *old,
                             const char *new)
{
    if (!*old)
        return have_build(before, new);
    if (!*new)
        return have_build(after, old);
    return (strcmp(old, UNKNOWN_BUILD) == 0 && build_is_by_content(new))
           || (strcmp(new, UNKNOWN_BUILD) == 0 && build_is_by_content(old));
}

static int note_if_changed(json_t *changed, const json_t *before, const json_t *after,
                           const char *key)
{
    const char *old = commonest(before, key);
    const char *new = commonest(after, key);
    const char *name = strchr(key, ' ');
    /* A library with little time is seen in some runs and not in others. */
    bool may_be_chance = text_starts_with(key, "library ") && (!*old || !*new);

    if (share_with(after, key, new) < (may_be_chance ? 1 : MOST_SHARE)
        || share_with(before, key, new) > (may_be_chance ? 0 : FEW_SHARE))
        return 0;
    if ((text_starts_with(key, "library ") || text_starts_with(key, "program "))
        && may_be_one_build(before, after, old, new))
        return 0;
    return json_object_set_new(changed, key,
                               json_pack("{s:s%, s:s?, s:s?, s:s?}", "kind", key, strcspn(key, " "),
                                         "name", name ? name + 1 : NULL, "before",
                                         *old ? old : NULL, "after", *new ? new : NULL));
}

/* Lower is likelier. Another input explains anything; a file that came or went, little. */
static int unlikelihood(const json_t *difference, const char *suspect)
{
    static const char *const kinds[] = {"input",   "",       "kernel", "program",
                                        "library", "module", "mode"};
    int place = 0;

    if (suspect && answer_text_is(difference, "name", suspect))
        return 1;
    if (answer_text_is(difference, "kind", "library")
        && !(*answer_text(difference, "before") && *answer_text(difference, "after")))
        return sizeof kinds / sizeof *kinds;
    while (place < (int)(sizeof kinds / sizeof *kinds)
           && !answer_text_is(difference, "kind", kinds[place]))
        place++;
    return place;
}

static json_t *list_by_likelihood(json_t *changed, const char *suspect)
{
    json_t *list = json_array();
    json_t *difference;
    const char *key;

    json_object_foreach(changed, key, difference) {
        size_t place = json_array_size(list);

        while (place > 0
               && unlikelihood(json_array_get(list, place - 1), suspect)
                      > unlikelihood(difference, suspect))
            place--;
        if (json_array_insert(list, place, difference) < 0) {
            json_decref(list);
            return NULL;
        }
        json_array_remove(list, DIFFERENCES_MAX);
    }
    return list;
}

json_t *traits_differences(const json_t *before, const json_t *after, const char *suspect)
{
    json_t *keys = json_object();
    json_t *changed = json_object();
    json_t *list = NULL;
    json_t *traits;
    const char *key;
    int failed = keys && changed ? 0 : -1;
    size_t i;

    json_array_foreach(after, i, traits)
        failed |= json_object_update(keys, traits);
    json_array_foreach(before, i, traits)
        failed |= json_object_update(keys, traits);
    json_object_foreach(keys, key, traits)
        failed |= note_if_changed(changed, before, after, key);
    if (!failed)
        list = list_by_likelihood(changed, suspect);
    json_decref(keys);
    json_decref(changed);
    return list;
}
