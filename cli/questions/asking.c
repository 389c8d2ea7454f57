#include "cli/questions/asking.h"

#include <pwd.h>
#include <string.h>

#include "analysis/report/page.h"
#include "cli/api.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/site/answer.h"

/* This and the functions that take options return KEEP_GOING or an exit status. */
static int check_value(const struct given_option *given)
{
    const struct command_option *option = given->option;

    if (!*given->value)
        return command_refuse(given->line, "--%s needs a value", option->name);
    if (strchr(option->value, '|') && !text_is_one_of(given->value, option->value))
        return command_refuse(given->line, "--%s takes %s, not '%s'", option->name, option->value,
                              given->value);
    return KEEP_GOING;
}

static size_t place_of(const struct asking *asking, const char *name)
{
    size_t place = 0;

    while (asking->parameters[place].value && strcmp(asking->parameters[place].name, name) != 0)
        place++;
    return place;
}

void asking_set(struct asking *asking, const char *name, const char *value)
{
    struct sent_parameter *parameter = &asking->parameters[place_of(asking, name)];

    snprintf(parameter->name, sizeof parameter->name, "%.*s", (int)sizeof parameter->name - 1,
             name);
    parameter->value = value;
}

const char *asking_get(const struct asking *asking, const char *name)
{
    return asking->parameters[place_of(asking, name)].value;
}

int asking_take_parameter(const struct given_option *given)
{
    struct phrase name = phrase("%s", given->option->name);

    for (char *dash = strchr(name.text, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    asking_set(given->into, name.text, given->value);
    return check_value(given);
}

static int take_cluster(const struct given_option *given)
{
    struct asking *asking = given->into;

    asking->cluster = strcmp(given->value, "all") == 0 ? "" : given->value;
    return check_value(given);
}

static int take_date(const struct given_option *given)
{
    int status = check_value(given);

    if (status == KEEP_GOING && !date_parse(given->value, time(NULL), given->into))
        return command_refuse(given->line, "--%s takes " DATE_FORMS ", not '%s'",
                              given->option->name, given->value);
    return status;
}

struct command_option asking_filter_at(size_t index)
{
    static const struct command_option takers[FILTER_COUNT] = {
        [FILTER_SINCE] = {.take = take_date, .field = offsetof(struct asking, since)},
        [FILTER_UNTIL] = {.take = take_date, .field = offsetof(struct asking, until)},
        [FILTER_CLUSTER] = {.take = take_cluster},
    };
    struct command_option option = {0};

    if (index >= FILTER_COUNT)
        return option;
    option = takers[index];
    option.name = question_filters[index].name;
    option.value = question_filters[index].value;
    option.help = question_filters[index].help;
    if (!option.take)
        option.take = asking_take_parameter;
    return option;
}

int asking_check_dates(const struct command_line *line, const struct asking *asking)
{
    const char *since = asking->since.text;
    const char *until = asking->until.text;

    if (*since && *until && strcmp(since, until) > 0)
        return command_refuse(line, "--since (%s) is after --until (%s)", since, until);
    return KEEP_GOING;
}

static int add_parameters(struct api *api, const struct asking *asking, struct error *err)
{
    if (api_add_parameter(api, "since", asking->since.text, err) < 0
        || api_add_parameter(api, "until", asking->until.text, err) < 0)
        return -1;
    for (const struct sent_parameter *sent = asking->parameters; sent->value; sent++) {
        if (api_add_parameter(api, sent->name, sent->value, err) < 0)
            return -1;
    }
    return 0;
}

json_t *asking_fetch(const struct asking *asking, const char *name, struct error *err)
{
    struct phrase path = phrase("/api/v1/questions/%s", name);
    json_t *answer = NULL;
    struct api api;

    if (api_open_about(&api, path.text, asking->cluster, err) == 0
        && add_parameters(&api, asking, err) == 0)
        answer = api_get(&api, "rows", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return answer;
}

/* Whether the asker can read any job of that cluster, at any time, with this one filter. */
static int has_job(const char *cluster, const char *filter, const char *value, struct error *err)
{
    struct asking probe = {.cluster = cluster};
    json_t *answer;
    int found;

    asking_set(&probe, "by", "all");
    if (filter)
        asking_set(&probe, filter, value);
    answer = asking_fetch(&probe, "overview", err);
    found = answer ? answer_count(answer, "jobs") > 0 : -1;
    json_decref(answer);
    return found;
}

static bool has_account_here(const char *user)
{
    uint64_t uid;

    return (text_to_number(user, UINT32_MAX, &uid) && getpwuid((uid_t)uid)) || getpwnam(user);
}

static int check_name(const struct asking *asking, const char *filter, struct error *err)
{
    bool is_cluster = strcmp(filter, "cluster") == 0;
    bool is_user = strcmp(filter, "user") == 0;
    const char *value = is_cluster ? asking->cluster : asking_get(asking, filter);
    int found;

    if (!value || !*value || (is_user && has_account_here(value)))
        return 0;
    found = has_job(asking->cluster, is_cluster ? NULL : filter, value, err);
    if (found != 0)
        return found < 0 ? -1 : 0;
    if (is_user)
        return error_set(err, "there is no user '%s'", value);
    return error_set(err, "no job that you may read has the %s '%s'", filter, value);
}

int asking_check_names(const struct asking *asking, const json_t *answer, struct error *err)
{
    if (answer_count(answer, "jobs") > 0 || json_array_size(answer_value(answer, "rows")) > 0)
        return 0;
    for (size_t i = FILTER_CLUSTER; i < FILTER_COUNT; i++) {
        if (check_name(asking, question_filters[i].name, err) < 0)
            return -1;
    }
    return 0;
}
