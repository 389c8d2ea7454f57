#include "analysis/sections/outside/outside.h"

#include <errno.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/format/extension.h"

struct process_outside {
    NotSampled obstacle;
    float cpu_s;
};

static struct process_outside *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_OUTSIDE);
}

bool outside_is_alone(const struct process_record *process)
{
    return data_of(process)->obstacle != NOT_SAMPLED__NO;
}

const char *outside_reason_name(NotSampled obstacle)
{
    static const char *const names[] = {
        [NOT_SAMPLED__STATIC] = "static",           [NOT_SAMPLED__SETUID] = "setuid",
        [NOT_SAMPLED__FOREIGN] = "foreign",         [NOT_SAMPLED__EXCLUDED] = "excluded",
        [NOT_SAMPLED__ENVIRONMENT] = "environment", [NOT_SAMPLED__HIDDEN] = "hidden",
        [NOT_SAMPLED__CHOSEN] = "chosen",
    };
    size_t index = (size_t)obstacle;

    return index < sizeof names / sizeof *names && names[index] ? names[index] : "unexplained";
}

const char *outside_cure(OutsideRefusal refusal)
{
    if (refusal == OUTSIDE_REFUSAL__NOT_PERMITTED)
        return "The node forbids the perf events that would sample from outside: ask its "
               "administrators for kernel.perf_event_paranoid=2.";
    if (refusal == OUTSIDE_REFUSAL__NO_LOCKED_MEMORY)
        return "Sampling from outside needs 132 KiB of locked memory a thread, for up to 1,024 on "
               "a node: raise `ulimit -l`.";
    return NULL;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProtobufCMessage *process = &digestion->process->base;
    ProfileOutside *message;

    (void)analysis;
    if (!extension_is_present(process, &profile_outside__descriptor))
        return 0;
    message = extension_unpack(process, &profile_outside__descriptor);
    if (!message)
        return errno == EBADMSG ? 0 : -1;
    *data_of(digestion->record) =
        (struct process_outside){message->obstacle, (float)seconds_of(message->cpu_us)};
    extension_destroy(message);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct outside_sampling *outside = run->sections[SECTION_OUTSIDE];

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        outside->processes += outside_is_alone(process);
        outside->obstacle = outside->obstacle ?: data_of(process)->obstacle;
        outside->refusal = outside->refusal ?: process->refusal;
        outside->cpu_s += data_of(process)->cpu_s;
    }
    return 0;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct outside_sampling *outside = outside_of(view->run);
    struct fields fields;

    if (!outside->processes && !outside->refusal && outside->cpu_s == 0) {
        put_json(object, "outside", json_null());
        return;
    }
    fields.json = json_object();
    put_count(&fields, "processes", outside->processes);
    put_text(&fields, "reason", outside->processes ? outside_reason_name(outside->obstacle) : NULL);
    put_figure(&fields, "share_pct", share_of(outside->cpu_s, view->run->cpu_s));
    put_text(&fields, "cure", outside_cure(outside->refusal));
    put_json(object, "outside", fields.json);
}

const struct section outside_section = {
    .name = "outside",
    .extension = &profile_outside__descriptor,
    .process_size = sizeof(struct process_outside),
    .run_size = sizeof(struct outside_sampling),
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .text = &outside_text,
};
