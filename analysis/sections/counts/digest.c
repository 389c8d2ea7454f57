/* A process's counts, with the time that its samples spent inside each counted function. */
#include <stdlib.h>

#include "analysis/sections/counts/records.h"
#include "analysis/sections/outside/outside.h"
#include "common/base/text.h"
#include "common/format/extension.h"
#include "common/inject/mode.h"

#define CALLS_MAX (1ULL << 53)

struct timing {
    uint64_t all_us;
    uint64_t rank_us;
    size_t last_stack; /* that added to it: recursion counts once */
};

struct counts_digestion {
    struct analysis *analysis;
    const struct digestion *of;
    const ProfileCounts *message;
    struct process_counts *data;
};

static bool has_counts(const ProfileProcess *process)
{
    return extension_is_present(&process->base, &profile_counts__descriptor);
}

static bool lists_are_sound(const ProfileCounts *message, const NodeProfile *profile)
{
    bool sound = message->n_functions <= LIMIT_COUNTED_FUNCTIONS
                 && message->n_shapes <= LIMIT_SHAPES && message->n_missing <= LIMIT_WISHES;

    for (size_t i = 0; sound && i < message->n_functions; i++) {
        const ProfileCounts__Function *function = message->functions[i];

        sound = function->module < profile->n_modules && function->frame <= profile->n_functions
                && function->calls <= CALLS_MAX;
    }
    for (size_t i = 0; sound && i < message->n_shapes; i++) {
        const ProfileCounts__Shape *shape = message->shapes[i];

        sound = shape->function < message->n_functions && shape->n_sizes > 0
                && shape->n_sizes <= SIZES_MAX && shape->calls <= CALLS_MAX;
    }
    return sound;
}

bool counts_are_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    ProfileCounts *message;
    bool sound;

    if (!has_counts(process))
        return true;
    message = extension_unpack(&process->base, &profile_counts__descriptor);
    sound = message && lists_are_sound(message, profile);
    extension_destroy(message);
    return sound;
}

/* One that a later release has added is taken for a refusal, so that no number is shown. */
static enum doubt known_doubt(uint32_t doubt)
{
    return doubt < DOUBTS ? (enum doubt)doubt : DOUBT_UNMOVABLE;
}

static uint32_t number_in(const struct counts_digestion *at, const char *name, uint32_t module)
{
    const char *library = text_file_name(at->of->profile->modules[module]->path);

    return catalog_add_function(at->analysis->catalog, name, library);
}

static uint32_t number_of(const struct counts_digestion *at, size_t index)
{
    return number_in(at, at->message->functions[index]->name,
                     at->message->functions[index]->module);
}

/* Its frames may bear the name of its variant for the CPU. */
static uint32_t number_of_frames(const struct counts_digestion *at, size_t index)
{
    const ProfileCounts__Function *function = at->message->functions[index];

    if (!function->frame)
        return number_of(at, index);
    return number_in(at, at->of->profile->functions[function->frame - 1]->name, function->module);
}

static int order_called(const void *left, const void *right)
{
    return ORDER(((const struct called *)left)->function, ((const struct called *)right)->function);
}

static struct called *find_called(const struct process_counts *data, uint32_t function)
{
    struct called key = {.function = function};

    return data->function_count > 0
               ? bsearch(&key, data->functions, data->function_count, sizeof key, order_called)
               : NULL;
}

static void keep_functions(const struct counts_digestion *at)
{
    struct called *functions = at->data->functions;
    size_t count = at->message->n_functions;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        functions[i] = (struct called){.function = number_of(at, i),
                                       .calls = (double)at->message->functions[i]->calls,
                                       .doubt = known_doubt(at->message->functions[i]->doubt)};
    qsort(functions, count, sizeof *functions, order_called);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && functions[kept - 1].function == functions[i].function) {
            functions[kept - 1].calls += functions[i].calls;
            functions[kept - 1].doubt =
                doubt_of_both(functions[kept - 1].doubt, functions[i].doubt);
        } else {
            functions[kept++] = functions[i];
        }
    }
    at->data->function_count = (uint16_t)kept;
}

static void keep_sizes_and_missing(const struct counts_digestion *at)
{
    struct process_counts *data = at->data;

    for (size_t i = 0; i < at->message->n_shapes; i++) {
        const ProfileCounts__Shape *shape = at->message->shapes[i];
        struct size_row *row = &data->sizes[data->size_count++];

        *row = (struct size_row){.function = number_of(at, shape->function),
                                 .dimensions = (uint8_t)shape->n_sizes,
                                 .rounded = shape->rounded,
                                 .calls = (double)shape->calls};
        for (size_t k = 0; k < shape->n_sizes; k++)
            row->sizes[k] = shape->sizes[k];
    }
    for (size_t i = 0; i < at->message->n_missing; i++) {
        const ProfileCounts__Missing *missing = at->message->missing[i];

        data->missing[data->missing_count++] = (struct missing_name){
            catalog_text(at->analysis->catalog, missing->name),
            missing->doubt == DOUBT_NOT_FOUND ? DOUBT_NOT_FOUND : DOUBT_NOT_SEARCHED};
    }
}

/* `places` gives a counted function's index plus one, by its number in the catalog. */
static void time_samples(const struct counts_digestion *at, const uint32_t *places,
                         struct timing *timings)
{
    const struct digestion *of = at->of;
    const struct delegation *delegation = &of->record->delegation;
    struct threads_view view = {of->process, of->calls, catalog_functions(at->analysis->catalog)};
    size_t stack = 0;

    for (size_t thread = 0; thread < of->process->n_threads; thread++) {
        bool is_of_rank = delegation_counts_thread(delegation, of->process, thread);

        for_each_sample(sample, of->process->threads[thread]) {
            struct sample of_rank = is_of_rank ? delegation_weigh(delegation, &view, thread, sample)
                                               : (struct sample){0};

            stack++;
            for (uint32_t call = sample.call; call; call = of->profile->call_parent[call - 1]) {
                struct timing *timing = &timings[places[of->calls[call].function]];

                if (timing->last_stack != stack) {
                    timing->all_us += sample_wall_us(&sample);
                    timing->rank_us += sample_wall_us(&of_rank);
                }
                timing->last_stack = stack;
            }
        }
    }
}

/* Unlike the table of functions, this also sees into libraries. */
static int keep_times(const struct counts_digestion *at)
{
    struct process_counts *data = at->data;
    size_t count = at->message->n_functions;
    struct timing *timings = calloc(count + 1, sizeof *timings);
    uint32_t *frames = calloc(count + 1, sizeof *frames);
    uint32_t *places;

    for (size_t i = 0; frames && i < count; i++)
        frames[i] = number_of_frames(at, i);
    places = timings && frames ? analysis_scratch(at->analysis) : NULL;
    for (size_t i = 0; places && i < count; i++) {
        const struct called *called = find_called(data, number_of(at, i));

        if (called)
            places[called->function] = places[frames[i]] = (uint32_t)(called - data->functions) + 1;
    }
    if (places)
        time_samples(at, places, timings);
    for (size_t i = 0; places && i < count; i++)
        places[frames[i]] = 0;
    for (size_t i = 0; places && i < data->function_count; i++) {
        places[data->functions[i].function] = 0;
        data->functions[i].time_s = (float)seconds_of(timings[i + 1].all_us);
        data->functions[i].rank_time_s = (float)seconds_of(timings[i + 1].rank_us);
    }
    free(timings);
    free(frames);
    return places ? 0 : -1;
}

static int keep_message(const struct counts_digestion *at)
{
    struct arena *arena = &at->analysis->arena;
    const ProfileCounts *message = at->message;
    struct process_counts *data = at->data;

    data->state = message->state == PROFILE_COUNTS__STATE__WHOLE ? PROFILE_COUNTS__STATE__WHOLE
                                                                 : PROFILE_COUNTS__STATE__BROKEN;
    data->has_wishes = message->wishes > 0;
    data->overflowed = message->overflowed;
    data->functions = arena_array(arena, message->n_functions, sizeof *data->functions);
    data->sizes = arena_array(arena, message->n_shapes, sizeof *data->sizes);
    data->missing = arena_array(arena, message->n_missing, sizeof *data->missing);
    if (!data->functions || !data->sizes || !data->missing)
        return -1;
    keep_functions(at);
    keep_sizes_and_missing(at);
    return keep_times(at);
}

int counts_digest(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileCounts *message;
    int result = -1;

    if (mode_text_has(digestion->record->node->upload.mode, MODE_COUNTS))
        process_counts_of(digestion->record)->is_listed_fork =
            digestion->process->forked_from && !digestion->process->brief_tasks;
    if (!has_counts(digestion->process))
        return 0;
    message = extension_unpack(&digestion->process->base, &profile_counts__descriptor);
    if (message)
        result = keep_message(&(struct counts_digestion){analysis, digestion, message,
                                                         process_counts_of(digestion->record)});
    extension_destroy(message);
    return result;
}

/* A fork opens its counts at its first counted call, so one that has none made no such call. */
bool counts_are_whole(const struct process_record *process)
{
    const struct process_counts *data = process_counts_of(process);

    if (data->state != PROFILE_COUNTS__STATE__UNCOUNTED)
        return data->state == PROFILE_COUNTS__STATE__WHOLE;
    return data->is_listed_fork && process->owner && !outside_is_alone(process)
           && process_counts_of(process->owner)->state == PROFILE_COUNTS__STATE__WHOLE;
}

double counts_in_process(const struct process_record *process, uint32_t function)
{
    const struct called *called = find_called(process_counts_of(process), function);

    if (!counts_are_whole(process))
        return NAN;
    return called ? called->calls : 0;
}
