#include "sampler/collector/core/brief.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/base/command_shape.h"
#include "common/base/script_command.h"
#include "common/base/text.h"
#include "sampler/collector/core/ancestry.h"
#include "sampler/collector/core/processes.h"
#include "sampler/collector/core/threads.h"

/* A script's many kinds of small commands must leave sums for tasks that compute. */
#define SUMS_FOR_ANYONE 250
#define SUMS_MAX 1000
#define COMPUTING_CPU_NS (2 * NS_PER_MS)

#define PATIENCE_NS NS_PER_S

static bool has_exited(const struct watch *watch)
{
    return watch->header && watch->header->exited;
}

/* A program that replaced itself is not a whole task. A fork that did next to nothing is seen only
 * by chance, so a count of those would be wrong. */
static bool may_be_summed(const struct watch *watch)
{
    return watch->header && !watch->plumbing && (has_exited(watch) || !watch->replaced)
           && (!watch->info.forked_from_id || watch->cpu_ns >= SEGMENT_FORK_CPU_NS);
}

/* For its parent to get a row or to end, and for word of an exec or a signal. */
static bool must_wait(const struct collector *collector, const struct watch *watch)
{
    const struct watch *starter = ancestry_unlisted(watch);

    if (collector->answering || !may_be_summed(watch)
        || collector->now_ns > watch->alive_ns + PATIENCE_NS)
        return false;
    return (starter && !watch_is_done(starter)) || !(has_exited(watch) || watch->killed_by);
}

static uint64_t sum_id(const struct process_info *info, const struct stored_process *sum)
{
    char copy[LIMIT_TEXT_BYTES + 1];
    uint64_t id = hash_text(command_shape(info->command), info->executable);
    const char *script = script_of_command(text_file_name(info->executable), info->command, copy);

    if (script)
        id = hash_text(id, script);
    return hash_number(id, key_pair(sum->parent, sum->forked_from));
}

static bool has_room_for_sum(const struct state *state, const struct watch *watch)
{
    uint32_t most = watch->cpu_ns >= COMPUTING_CPU_NS ? SUMS_MAX : SUMS_FOR_ANYONE;

    return state->totals->sums < most && !state_is_tight(state);
}

static uint32_t begin_sum(struct state *state, struct watch *watch, struct stored_process *sum)
{
    uint32_t number;

    watch_resolve_executable(watch);
    sum->program = state_add_text(state, text_file_name(watch->info.executable));
    sum->command = state_add_text(state, watch->info.command);
    sum->leader = state_count(state, TABLE_PROCESSES) + 1;
    sum->ending = ENDING__EXIT;
    sum->start_ns = sum->end_ns = watch->info.start_ns;
    number = sum->program ? state_find_or_add(state, TABLE_PROCESSES, sum) : 0;
    state->totals->sums += number != 0;
    return number;
}

/* Returns 0 if it is only counted. Each task may have had a shell of its own, so those are passed
 * over. */
static uint32_t find_sum(struct state *state, struct watch *watch)
{
    struct stored_process original = {.id = watch->info.forked_from_id};
    struct stored_process sum = {.parent = ancestry_skip_plumbing(state, ancestry_listed(watch))};
    uint32_t number;

    if (!may_be_summed(watch) || !(has_exited(watch) || watch->killed_by))
        return 0;
    sum.forked_from = state_find(state, TABLE_PROCESSES, &original);
    if (original.id && !sum.forked_from)
        return 0;
    sum.id = sum_id(&watch->info, &sum);
    number = state_find(state, TABLE_PROCESSES, &sum);
    return number || !has_room_for_sum(state, watch) ? number : begin_sum(state, watch, &sum);
}

static uint32_t exit_status_of(const struct watch *watch)
{
    return has_exited(watch) ? watch->header->exit_status & 0xff : 0;
}

/* A fork that goes on to exec is counted with the program that follows. */
static struct brief_figures with_task(struct brief_figures figures, const struct watch *watch)
{
    uint64_t life_ns = watch->alive_ns - watch->info.start_ns;

    figures.shortest_ns = figures.count ? lesser(figures.shortest_ns, life_ns) : life_ns;
    figures.longest_ns = greater(figures.longest_ns, life_ns);
    figures.total_ns += life_ns;
    figures.count += !watch->info.forked_from_id || !watch->replaced || has_exited(watch);
    figures.failed += watch->killed_by || exit_status_of(watch);
    figures.cpu_ns += watch->cpu_ns;
    if (has_exited(watch)) {
        figures.user_us += excess(watch->header->user_us, watch->info.user_us_before);
        figures.system_us += excess(watch->header->system_us, watch->info.system_us_before);
    }
    return figures;
}

/* A task's own failure says more than its being stopped from outside. */
static int badness(uint32_t ending, uint32_t code)
{
    if (ending == ENDING__EXIT)
        return code ? 2 : 0;
    return code == SIGTERM || code == SIGKILL ? 1 : 3;
}

static void note_extremes(struct stored_process *sum, const struct watch *watch)
{
    uint32_t ending = watch->killed_by ? ENDING__SIGNAL : ENDING__EXIT;
    uint32_t code = watch->killed_by ?: exit_status_of(watch);

    sum->start_ns = lesser(sum->start_ns, watch->info.start_ns);
    sum->end_ns = greater(sum->end_ns, watch->alive_ns);
    if (badness(ending, code) > badness(sum->ending, sum->ending_code)) {
        sum->ending_code = code;
        sum->ending = ending;
    }
    if (has_exited(watch) && watch->header->peak_rss_kib > watch->info.peak_rss_kib_before)
        sum->peak_rss_kib =
            greater(sum->peak_rss_kib, lesser(watch->header->peak_rss_kib, 1ULL << 48));
}

static struct brief_figures *figures_of(const struct state *state, uint32_t sum)
{
    return sum ? &state_process(state, sum)->brief : &state->totals->counted;
}

static void note_adding(struct state *state, struct watch *watch)
{
    struct totals *totals = state->totals;
    uint32_t sum = find_sum(state, watch);

    if (sum)
        note_extremes(state_process(state, sum), watch);
    totals->adding_id = 0;
    totals->adding_to = sum;
    totals->after_adding = with_task(*figures_of(state, sum), watch);
    totals->adding_id = watch->info.id;
}

/* Most commands leave no sample, and are spared the look for their file. */
static void add_samples(struct collector *collector, struct watch *watch, uint32_t sum)
{
    watch->summed = true;
    watch->number = sum;
    if (watch->header->modules > 0)
        watch_resolve_executable(watch);
    threads_add_to_sum(collector, watch);
}

static void finish_adding(struct collector *collector, struct watch *watch)
{
    struct totals *totals = collector->state->totals;

    *figures_of(collector->state, totals->adding_to) = totals->after_adding;
    if (totals->adding_to && watch->header)
        add_samples(collector, watch, totals->adding_to);
    unlinkat(dirfd(collector->folder), watch->name, 0);
    totals->adding_id = 0;
}

static void add_process(struct collector *collector, struct watch *watch)
{
    if (watch_deserves_row(collector, watch)) {
        collector->state->totals->processes_lost++;
        return;
    }
    note_adding(collector->state, watch);
    finish_adding(collector, watch);
}

/* Returns the process that an earlier collector was killed over, if any. */
static const struct watch *finish_interrupted(struct collector *collector)
{
    uint64_t id = collector->state->totals->adding_id;

    for (size_t i = 0; id && i < collector->watch_count; i++) {
        if (collector->watches[i]->info.id == id) {
            finish_adding(collector, collector->watches[i]);
            return collector->watches[i];
        }
    }
    collector->state->totals->adding_id = 0;
    return NULL;
}

void brief_add_ended(struct collector *collector)
{
    const struct watch *finished = finish_interrupted(collector);

    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];
        bool is_unlisted = watch->ended && !watch->row && watch != finished;

        watch->waiting = is_unlisted && must_wait(collector, watch);
        if (is_unlisted && !watch->waiting)
            add_process(collector, watch);
    }
}
