#include "analysis/report/reading.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/base/prefix.h"

/* An object with the schema's keys. Only the tests' build has the file, so elsewhere it is NULL. */
static json_t *known_keys;

/* A file, unlike a variable, also reaches daemons and what they start. Its two names are as seen
 * from a program in bin/, and from a test's own program in a folder under tests/. */
__attribute__((constructor)) static void load_known_keys(void)
{
    char path[PATH_MAX];

    known_keys = json_load_file(prefix_path(path, "tests/report-keys.json"), 0, NULL);
    if (!known_keys)
        known_keys = json_load_file(prefix_path(path, "report-keys.json"), 0, NULL);
}

static const char *checked(const char *key)
{
    if (known_keys && !json_object_get(known_keys, key)) {
        fprintf(stderr, "siteprof: the key \"%s\" is not in report.schema.json\n", key);
        abort();
    }
    return key;
}

json_t *value_at(const json_t *object, const char *key)
{
    return answer_value(object, checked(key));
}

double figure_at(const json_t *object, const char *key)
{
    return answer_figure(object, checked(key));
}

double mean_at(const json_t *object, const char *key)
{
    return figure_at(value_at(object, key), "mean");
}

long long count_at(const json_t *object, const char *key)
{
    return answer_count(object, checked(key));
}

const char *text_at(const json_t *object, const char *key)
{
    return answer_text(object, checked(key));
}

bool text_at_is(const json_t *object, const char *key, const char *text)
{
    return answer_text_is(object, checked(key), text);
}

bool flag_at(const json_t *object, const char *key)
{
    return answer_flag(object, checked(key));
}
