/* Prints the table of common/site/questions.c as JSON, for definitions.py. */
#include <jansson.h>
#include <stdlib.h>

#include "common/site/questions.h"

static json_t *list_parameters(const struct question_parameter *parameters, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:s}", "name", parameters[i].name, "argument",
                                        parameters[i].argument, "value", parameters[i].value));
    return list;
}

int main(void)
{
    json_t *questions = json_object();
    json_t *table =
        json_pack("{s:o, s:o}", "filters", list_parameters(question_filters, FILTER_COUNT),
                  "questions", questions);
    int result;

    for (size_t i = 0; question_at(i); i++) {
        const struct question *question = question_at(i);

        json_object_set_new(
            questions, question->name,
            list_parameters(question->parameters, question_count_parameters(question)));
    }
    result = json_dumpf(table, stdout, 0);
    json_decref(table);
    return result == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
