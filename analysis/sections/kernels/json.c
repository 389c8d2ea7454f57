/* The kernels as JSON. */
#include "analysis/core/stats.h"
#include "analysis/report/fields.h"
#include "analysis/report/page.h"
#include "analysis/sections/kernels/kernels.h"
#include "common/base/bounds.h"

#define CALLER_MIN_SHARE 0.005
#define CUPTI_LACKS_PRIVILEGES 35

static const char *const kind_names[WORK_KINDS] = {"kernel", "nccl", "copy", "memset"};

static json_t *callers_to_json(const struct kernel_row *row, double whole_s)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < KERNEL_CALLERS_KEPT; i++) {
        struct fields fields;

        if (!(row->callers[i].seconds > CALLER_MIN_SHARE * whole_s))
            break;
        fields.json = json_object();
        put_text(&fields, "function", row->callers[i].function);
        put_figure(&fields, "share_pct", share_of(row->callers[i].seconds, whole_s));
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *row_to_json(const struct kernels *kernels, const struct kernel_row *row)
{
    struct fields fields = {json_object()};
    double all_s = 0;

    for (enum gpu_work kind = 0; kind < WORK_KINDS; kind++)
        all_s += kernels->work_s[kind];
    put_json(&fields, "name", json_string(row->name));
    put_text(&fields, "kind", kind_names[row->kind]);
    put_spread(&fields, "calls", &row->calls);
    put_spread(&fields, "time_s", &row->time_s);
    put_figure(&fields, "share_pct", share_of(row->time_s.mean, all_s));
    put_amount(&fields, "bytes",
               row->kind >= WORK_COPY ? round(row->bytes / kernels->ranks_traced) : NAN);
    put_json(&fields, "callers", callers_to_json(row, row->time_s.mean * kernels->ranks_traced));
    return fields.json;
}

static struct phrase describe_trouble(const struct kernels *kernels)
{
    switch (kernels->trouble) {
    case PROFILE_KERNELS__STATE__GAVE_WAY:
        return phrase("Another profiler asked for CUPTI, and siteprof gave way%s.",
                      kernels->count > 0 ? ": the figures end there" : "");
    case PROFILE_KERNELS__STATE__NO_CUPTI:
        return phrase("libcupti.so was not found: set SITEPROF_CUPTI to the file's path. For a "
                      "compiled program, a CUDA toolkit's module does as well; in Python, "
                      "importing PyTorch before CUDA starts.");
    case PROFILE_KERNELS__STATE__UNKNOWN_CUPTI:
        return phrase("This release cannot read version %u of CUPTI.", kernels->code);
    case PROFILE_KERNELS__STATE__REFUSED:
        return phrase("CUPTI refused with error %u%s.", kernels->code,
                      kernels->code == CUPTI_LACKS_PRIVILEGES
                          ? ": the node allows profiling to root alone"
                          : "; it must be of the program's CUDA, and no newer than the driver");
    default:
        return phrase("%s", kernels->ranks_traced > 0
                                ? ""
                                : "CUDA never started siteprof's library: the program did not use "
                                  "it, ran under another profiler, or was sampled from outside.");
    }
}

void kernels_to_json(struct fields *object, const struct run_json *view)
{
    const struct kernels *kernels = kernels_of(view->run);
    size_t count = lesser(kernels->count, view->bounds->functions);
    struct fields fields;
    struct fields rows;

    if (!kernels->asked) {
        put_json(object, "kernels", json_null());
        return;
    }
    fields.json = json_object();
    rows.json = json_array();
    for (size_t i = 0; i < count; i++)
        put_item(&rows, row_to_json(kernels, &kernels->rows[i]));
    put_count(&fields, "ranks", kernels->ranks_traced);
    put_text(&fields, "problem", describe_trouble(kernels).text);
    put_figure(&fields, "kernel_s", kernels->ranks_traced ? kernels->work_s[WORK_KERNEL] : NAN);
    put_figure(&fields, "nccl_s", kernels->ranks_traced ? kernels->work_s[WORK_NCCL] : NAN);
    put_figure(&fields, "copy_s",
               kernels->ranks_traced ? kernels->work_s[WORK_COPY] + kernels->work_s[WORK_MEMSET]
                                     : NAN);
    put_amount(&fields, "records_dropped", kernels->dropped);
    put_amount(&fields, "launches_unreported", kernels->unreported);
    put_json(&fields, "rows", rows.json);
    put_count(&fields, "rows_omitted", kernels->count - count);
    put_json(object, "kernels", fields.json);
}
