#include "cli/job/show.h"

#include "analysis/report/reading.h"
#include "cli/api.h"
#include "cli/cli.h"

int show_report(const json_t *report, bool as_json, const struct report_options *options)
{
    if (as_json)
        api_print_json(report);
    else
        report_print(report, options, stdout);
    return cli_finish_output();
}

int show_fields(const json_t *runs, const char *const keys[])
{
    json_t *answer = json_pack("{s:[]}", "runs");
    const json_t *run;
    int failed = answer ? 0 : -1;
    size_t i;

    json_array_foreach(runs, i, run) {
        json_t *fields = json_object();

        for (const char *const *key = keys; *key; key++)
            failed |= json_object_set(fields, *key, value_at(run, *key) ?: json_null());
        failed |= json_array_append_new(value_at(answer, "runs"), fields);
    }
    if (!failed)
        api_print_json(answer);
    json_decref(answer);
    return failed ? cli_fail("out of memory for a report") : cli_finish_output();
}
