#include "analysis/sections/stacks/stacks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/ending.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/lines/script_lines.h"
#include "common/base/bounds.h"
#include "common/base/text.h"

#define STACK_FRAMES_MAX 48
#define STACK_ROWS_MAX 2000
#define RANKS_TEXT_BYTES 160

struct process_stacks {
    const char *latest;  /* laid out like a crash's frames */
    struct crash *crash; /* or NULL */
};

static struct process_stacks *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_STACKS);
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    return process->latest_call <= profile->n_call_parent
           && process->crash_call <= profile->n_call_parent
           && (!process->crash_line || line_is_sound(process->crash_line, profile));
}

/* A script's frame that has a line reads "solve (run.py:12)". */
static char *put_frame(char *end, struct catalog *catalog, const struct digestion *digestion,
                       uint32_t call)
{
    const char *name = catalog_functions(catalog)[digestion->calls[call].function].name;
    struct line_row place = script_line_of(catalog, digestion->profile, call);
    char text[LIMIT_TEXT_BYTES + 1];

    if (place.line
        && snprintf(text, sizeof text, "%s (%s:%u)", name, text_file_name(place.file), place.line)
               < (int)sizeof text)
        name = text;
    return stpcpy(mempcpy(end, name, strnlen(name, LIMIT_TEXT_BYTES)), "\n");
}

/* Returns the names of `frames`, which are calls and innermost first, as lines with the outermost
 * first. */
static const char *join_frames(struct catalog *catalog, const struct digestion *digestion,
                               const uint32_t *frames, size_t depth)
{
    static const char cut[] = "[outer frames left out]\n";
    char text[sizeof cut + STACK_FRAMES_MAX * (LIMIT_TEXT_BYTES + 1UL)];
    char *end = stpcpy(text, depth == STACK_FRAMES_MAX ? cut : "");

    for (size_t i = depth; i > 0; i--)
        end = put_frame(end, catalog, digestion, frames[i - 1]);
    return catalog_text(catalog, text);
}

/* As the program sees it: ranks in one MPI call belong together, wherever they are inside it. */
static const char *describe_latest(struct catalog *catalog, const struct digestion *digestion,
                                   uint32_t stack)
{
    const struct charged_call *calls = digestion->calls;
    uint32_t frames[STACK_FRAMES_MAX];
    size_t depth = 0;

    for (uint32_t call = calls[stack].charged; call && depth < STACK_FRAMES_MAX;
         call = calls[call].caller)
        frames[depth++] = call;
    return join_frames(catalog, digestion, frames, depth);
}

static const char *describe_crash(struct catalog *catalog, const struct digestion *digestion,
                                  uint32_t stack)
{
    const struct charged_call *calls = digestion->calls;
    const NodeProfile *profile = digestion->profile;
    uint32_t frames[STACK_FRAMES_MAX];
    size_t depth = 0;

    for (uint32_t call = stack; call && depth < STACK_FRAMES_MAX;
         call = profile->call_parent[call - 1]) {
        const ProfileSource *source = profile->functions[profile->call_function[call - 1]]->source;

        /* Further out, a forked worker has the frames that its parent had. */
        if (source && source->role == PROFILE_SOURCE__ROLE__STARTUP)
            break;
        /* Below the innermost frame, the interpreter's would only crowd out the script's. */
        if (calls[call].interpreting && call != stack)
            continue;
        if (source
            || (!calls[call].preamble && !catalog_functions(catalog)[calls[call].function].ours))
            frames[depth++] = call;
    }
    return join_frames(catalog, digestion, frames, depth);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_stacks *data = data_of(digestion->record);

    data->latest = describe_latest(analysis->catalog, digestion, process->latest_call);
    if (!digestion->record->crashed)
        return 0;
    data->crash = arena_array(&analysis->arena, 1, sizeof *data->crash);
    if (!data->crash)
        return -1;
    data->crash->signal = process->crash_signal;
    data->crash->frames = describe_crash(analysis->catalog, digestion, process->crash_call);
    if (process->crash_line)
        data->crash->line = line_digest(analysis->catalog, digestion, process->crash_line);
    return 0;
}

struct stack_member {
    const char *rest; /* of its stack, below the frame at hand */
    uint32_t rank;
};

struct branch {
    struct stack_member *members;
    size_t count;
};

struct stack_builder {
    struct catalog *catalog;
    VECTOR(struct stack_row) rows;
    bool cut;
    bool failed;
};

static int order_frames(const struct stack_member *a, const struct stack_member *b)
{
    size_t length = strcspn(a->rest, "\n");

    return a->rest == b->rest ? 0 : strncmp(a->rest, b->rest, length + 1);
}

static int order_members(const void *left, const void *right)
{
    const struct stack_member *a = left;
    const struct stack_member *b = right;

    return order_frames(a, b) ?: ORDER(a->rank, b->rank);
}

/* The few ranks that are not with the rest are the ones to look at, so they come first. */
static int order_branches(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;

    return ORDER(a->count, b->count) ?: ORDER(a->members[0].rank, b->members[0].rank);
}

/* Writes "0-3,8". */
static const char *describe_ranks(struct catalog *catalog, const struct branch *branch)
{
    const struct stack_member *members = branch->members;
    char text[RANKS_TEXT_BYTES + 32];
    char *end = text;
    size_t i = 0;

    for (; i < branch->count && end - text < RANKS_TEXT_BYTES; i++) {
        size_t first = i;

        while (i + 1 < branch->count && members[i + 1].rank == members[i].rank + 1)
            i++;
        end += sprintf(end, "%s%u", first ? "," : "", members[first].rank);
        if (i > first)
            end += sprintf(end, "-%u", members[i].rank);
    }
    stpcpy(end, i < branch->count ? ",..." : "");
    return catalog_text(catalog, text);
}

static void add_row(struct stack_builder *builder, struct branch *branch, uint32_t depth)
{
    size_t length = strcspn(branch->members[0].rest, "\n");
    char name[LIMIT_TEXT_BYTES + 1];
    struct stack_row row = {.depth = depth, .count = (uint32_t)branch->count};

    snprintf(name, sizeof name, "%.*s", (int)length, branch->members[0].rest);
    row.function = catalog_text(builder->catalog, name);
    row.ranks = describe_ranks(builder->catalog, branch);
    builder->failed |= vector_push(&builder->rows, row) < 0;
    for (size_t i = 0; i < branch->count; i++)
        branch->members[i].rest += length + 1;
}

/* A rank that is in a function itself, while others are in its callees, gets a branch too. */
static void mark_those_at_the_end(const struct branch *trunk)
{
    bool goes_on = false;

    for (size_t i = 0; i < trunk->count; i++)
        goes_on |= *trunk->members[i].rest != '\0';
    for (size_t i = 0; goes_on && i < trunk->count; i++) {
        if (!*trunk->members[i].rest)
            trunk->members[i].rest = "[in the function itself]\n";
    }
}

/* Recurses once for each frame of a stack, of which the digest keeps few. Each branch gets a fair
 * part of the rows that are left, so that a bushy one cannot push out the others. */
// NOLINTNEXTLINE(misc-no-recursion)
static size_t add_branches(struct stack_builder *builder, struct branch trunk, uint32_t depth,
                           size_t room)
{
    struct branch *branches = calloc(trunk.count, sizeof *branches);
    size_t count = 0;
    size_t used = 0;

    builder->failed |= !branches;
    mark_those_at_the_end(&trunk);
    qsort(trunk.members, trunk.count, sizeof *trunk.members, order_members);
    for (size_t i = 0; branches && i < trunk.count; i++) {
        if (!*trunk.members[i].rest)
            continue;
        if (count == 0 || order_frames(branches[count - 1].members, &trunk.members[i]) != 0)
            branches[count++].members = &trunk.members[i];
        branches[count - 1].count++;
    }
    if (branches)
        qsort(branches, count, sizeof *branches, order_branches);
    for (size_t i = 0; i < count && used < room; i++) {
        size_t fair = (room - used - 1) / (count - i);

        add_row(builder, &branches[i], depth);
        used += 1 + add_branches(builder, branches[i], depth + 1, fair);
    }
    builder->cut |= count > 0 && room < count;
    free(branches);
    return used;
}

static const char *stack_of(const struct process_record *process)
{
    struct ending ending = process->row.ending;

    if (process->crashed)
        return "[crashed]\n";
    if (ending.kind == ENDING__EXEC || (ending.kind == ENDING__EXIT && !ending_is_failure(ending)))
        return "[finished]\n";
    return *data_of(process)->latest ? data_of(process)->latest : "[not seen]\n";
}

/* When one rank crashes, others may follow. */
static void find_first_crash(const struct run *run, struct stacks *stacks)
{
    uint64_t first_us = UINT64_MAX;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        stacks->ranks_crashed += process->crashed;
        if (process->crashed && process->end_us < first_us) {
            first_us = process->end_us;
            stacks->crash = data_of(process)->crash;
            stacks->crash_row = &run->rank_rows[i];
        }
    }
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct stacks *stacks = run->sections[SECTION_STACKS];
    struct stack_builder builder = {.catalog = analysis->catalog};
    struct branch all = {calloc(run->ranks_reported, sizeof *all.members), run->ranks_reported};

    if (!all.members)
        return -1;
    find_first_crash(run, stacks);
    for (size_t i = 0; i < all.count; i++)
        all.members[i] = (struct stack_member){stack_of(run->processes[i]), run->rank_rows[i].rank};
    stacks->count = add_branches(&builder, all, 0, STACK_ROWS_MAX);
    stacks->cut = builder.cut;
    if (!builder.failed && !catalog_failed(analysis->catalog))
        stacks->rows = arena_array(&analysis->arena, stacks->count, sizeof *stacks->rows);
    if (stacks->rows && builder.rows.items)
        memcpy(stacks->rows, builder.rows.items, stacks->count * sizeof *stacks->rows);
    vector_release(&builder.rows);
    free(all.members);
    return stacks->rows ? 0 : -1;
}

const struct section stacks_section = {
    .name = "stacks",
    .process_size = sizeof(struct process_stacks),
    .run_size = sizeof(struct stacks),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = stacks_to_json,
    .text = &stacks_text,
};
