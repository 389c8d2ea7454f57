/* A question's filters and parameters, from the command line to the server. */
#ifndef SITEPROF_CLI_QUESTIONS_ASKING_H
#define SITEPROF_CLI_QUESTIONS_ASKING_H

#include <jansson.h>

#include "common/base/dates.h"
#include "common/base/error.h"
#include "common/command/parse.h"
#include "common/site/questions.h"

#define ASKING_MAX_PARAMETERS (QUESTION_MAX_PARAMETERS + FILTER_COUNT + 1)

struct sent_parameter {
    char name[32];
    const char *value;
};

/* A command's request begins with this, if it has the options below. */
struct asking {
    struct sent_parameter parameters[ASKING_MAX_PARAMETERS + 1];
    struct date since;
    struct date until;
    const char *cluster;
};

/* The options of the filters; one without a name after the last. */
struct command_option asking_filter_at(size_t index);

/* For an option that is sent under its name, with '_' for '-'. */
int asking_take_parameter(const struct given_option *given);

/* A parameter keeps its last value. One that was never set is NULL. */
void asking_set(struct asking *asking, const char *name, const char *value);
const char *asking_get(const struct asking *asking, const char *name);

/* Returns KEEP_GOING, or refuses the line. */
int asking_check_dates(const struct command_line *line, const struct asking *asking);

json_t *asking_fetch(const struct asking *asking, const char *name, struct error *err);

/* Fails if `answer` is empty since a filter names what no job ever had, and so is likely mistyped.
 * A user who has an account here needs no job. */
int asking_check_names(const struct asking *asking, const json_t *answer, struct error *err);

#endif
