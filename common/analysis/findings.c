/* Advice. Each check looks at a merged run and may raise one finding; add new ones to `checks`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/analysis/records.h"
#include "common/text.h"

/* The noise floor is what even work shows on average, so a finding must stand well clear of it. */
#define NOISE_MARGIN 2
#define IMBALANCE_MAX_BALANCE 0.9
#define IMBALANCE_MIN_SHARE 0.05
#define IMBALANCE_MIN_S 0.1
#define LARGEST_RATIO_SHOWN 100
#define NAME_BYTES 120

static const struct rank_row *row_of_rank(const struct run *run, uint32_t rank)
{
    size_t i = 0;

    while (run->rank_rows[i].rank != rank)
        i++;
    return &run->rank_rows[i];
}

/* Nodes take their snapshots at different moments, which would look like uneven work. */
static bool covers_same_time(const struct run *run)
{
    bool running = false;
    double shortest_s = run->elapsed_s;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        running |= run->rank_rows[i].ending.kind == ENDING__RUNNING;
        shortest_s = fmin(shortest_s, run->rank_rows[i].elapsed_s);
    }
    return !running || shortest_s >= (1 - IMBALANCE_MIN_SHARE) * run->elapsed_s;
}

static void describe_excess(const struct run *run, char *text, size_t size)
{
    const struct spread *useful = &run->useful_s;
    const struct rank_row *slowest = row_of_rank(run, useful->max_rank);
    const char *verb = slowest->compute_s >= useful->max / 2 ? "computes" : "is outside MPI";

    if (!run->uses_mpi && slowest->compute_s < useful->max / 2)
        verb = "takes";
    if (useful->max < useful->min * LARGEST_RATIO_SHOWN)
        snprintf(text, size, "Rank %u %s %.1f times as long as rank %u", useful->max_rank, verb,
                 useful->max / useful->min, useful->min_rank);
    else
        snprintf(text, size, "Rank %u %s over %d times as long as rank %u", useful->max_rank, verb,
                 LARGEST_RATIO_SHOWN, useful->min_rank);
}

static void describe_wait(const struct run *run, char *text, size_t size)
{
    const struct rank_row *fastest = row_of_rank(run, run->useful_s.min_rank);
    double lead_s = run->useful_s.max - run->useful_s.min;

    if (fastest->mpi_call && fastest->mpi_s >= lead_s / 2) {
        int length = snprintf(text, size, ", which waits in %.*s", NAME_BYTES, fastest->mpi_call);

        if (fastest->mpi_caller)
            snprintf(text + length, size - length, " (from %.*s)", NAME_BYTES, fastest->mpi_caller);
    } else if (fastest->elapsed_s <= run->elapsed_s - lead_s / 2) {
        snprintf(text, size, ", which ends early");
    }
}

static bool check_rank_imbalance(const struct run *run, struct finding *finding)
{
    double saving_s = run->imbalance.seconds;
    char excess[96];
    char wait[2 * NAME_BYTES + 32] = "";
    bool clear = saving_s > NOISE_MARGIN * run->imbalance.noise_s && saving_s >= IMBALANCE_MIN_S
                 && saving_s >= IMBALANCE_MIN_SHARE * run->time_s
                 && run->load_balance <= IMBALANCE_MAX_BALANCE;

    if (!clear || run->forked || !covers_same_time(run))
        return false;
    describe_excess(run, excess, sizeof excess);
    describe_wait(run, wait, sizeof wait);
    finding->id = "rank-imbalance";
    finding->saving_s = saving_s;
    for (size_t i = 0; i < run->ranks_reported; i++)
        finding->saving_core_s += saving_s * run->rank_rows[i].threads;
    snprintf(finding->text, sizeof finding->text, "%s%s. Even work would save about %.*f s.",
             excess, wait, saving_s < 10, saving_s);
    return true;
}

static bool (*const checks[])(const struct run *run, struct finding *finding) = {
    check_rank_imbalance,
};

#define CHECK_COUNT (sizeof checks / sizeof *checks)

static int order_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;

    return ORDER(b->saving_core_s, a->saving_core_s) ?: strcmp(a->id, b->id);
}

int findings_raise(struct arena *arena, struct run *run)
{
    struct finding raised[CHECK_COUNT] = {0};
    size_t count = 0;

    for (size_t i = 0; i < CHECK_COUNT; i++) {
        /* A name that was cut may end in half a character. */
        if (checks[i](run, &raised[count]))
            text_make_printable(raised[count++].text, sizeof raised->text);
    }
    qsort(raised, count, sizeof *raised, order_findings);
    run->findings = arena_array(arena, count, sizeof *run->findings);
    if (!run->findings)
        return -1;
    memcpy(run->findings, raised, count * sizeof *raised);
    run->finding_count = count;
    return 0;
}
