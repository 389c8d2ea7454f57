/* The merging of counted calls, on simulated ranks. */

#include "analysis/sections/counts/counts.h"
#include "common/format/extension.h"
#include "tests/support/analysed.h"

#define RANKS 12
#define NAMES 5

/* A process's message in the making. All its functions are in the profile's first module. */
struct draft {
    ProfileCounts message;
    ProfileCounts__Function functions[NAMES];
    ProfileCounts__Function *list[NAMES];
};

static struct simulated *counting_node(void **state)
{
    struct simulated *node = analysed_node(*state, 0, "n1");

    node->upload.mode = "counts";
    return node;
}

static ProfileProcess *add_rank(struct simulated *node, uint32_t rank, uint32_t ranks,
                                struct draft *draft)
{
    ProfileProcess *process = simulated_rank(node, "solver", "0", rank, ranks);

    simulated_cpu(node, process, 0, "main > solve > solve", 10);
    profile_counts__init(&draft->message);
    draft->message.state = PROFILE_COUNTS__STATE__WHOLE;
    draft->message.wishes = 1;
    draft->message.functions = draft->list;
    return process;
}

static void add_calls(struct draft *draft, char *name, uint64_t calls, enum doubt doubt)
{
    ProfileCounts__Function *function = &draft->functions[draft->message.n_functions];

    profile_counts__function__init(function);
    function->name = name;
    function->calls = calls;
    function->doubt = doubt;
    draft->list[draft->message.n_functions++] = function;
}

static void attach(struct simulated *node, ProfileProcess *process, const struct draft *draft)
{
    assert_int_equal(extension_add(&process->base, &draft->message.base, &node->arena), 0);
}

static void ranks_that_never_called_are_zeros_and_uncounted_ranks_are_left_out(void **state)
{
    static char names[NAMES][2] = {"a", "b", "c", "d", "e"};
    struct simulated *node = counting_node(state);
    double calls[NAMES][RANKS] = {0};
    const struct run *run;
    uint64_t seed = 7;

    for (uint32_t rank = 0; rank <= RANKS; rank++) {
        struct draft draft;
        ProfileProcess *process = add_rank(node, rank, RANKS + 1, &draft);

        for (uint32_t i = 0; rank < RANKS && i < NAMES; i++) {
            if (draw(&seed, NAMES) > i + 1)
                continue;
            calls[i][rank] = 1 + draw(&seed, 1000000);
            add_calls(&draft, names[i], (uint64_t)calls[i][rank], DOUBT_NONE);
        }
        if (rank == RANKS)
            draft.message.state = PROFILE_COUNTS__STATE__BROKEN;
        attach(node, process, &draft);
    }
    run = analyse(*state)->runs;
    assert_int_equal(counts_of(run)->ranks_counted, RANKS);
    for (size_t i = 0; i < NAMES; i++) {
        const struct spread *spread = find_function(run, names[i])->calls;
        double sum = 0;

        for (uint32_t rank = 0; rank < RANKS; rank++) {
            assert_true(spread->min <= calls[i][rank] && calls[i][rank] <= spread->max);
            sum += calls[i][rank];
        }
        assert_near(calls[i][spread->min_rank], spread->min, 0);
        assert_near(calls[i][spread->max_rank], spread->max, 0);
        assert_near(spread->mean, sum / RANKS, 1e-6);
    }
    assert_text_has(((struct analysed *)*state)->text, "Not counted in 1 of 13 ranks");
}

static void a_copy_that_was_refused_makes_the_sum_short(void **state)
{
    struct simulated *node = counting_node(state);
    const struct run *run;

    for (uint32_t rank = 0; rank < 2; rank++) {
        struct draft draft;
        ProfileProcess *process = add_rank(node, rank, 2, &draft);

        add_calls(&draft, "solve", 30, DOUBT_NONE);
        add_calls(&draft, "solve", 12, DOUBT_NONE);
        add_calls(&draft, "relax", 5, DOUBT_NONE);
        add_calls(&draft, "relax", 0, rank == 1 ? DOUBT_TOO_SHORT : DOUBT_NONE);
        add_calls(&draft, "of_a_later_release", 9, DOUBTS);
        attach(node, process, &draft);
    }
    run = analyse(*state)->runs;
    assert_near(find_function(run, "solve")->calls->mean, 42, 0);
    assert_false(find_function(run, "solve")->calls_may_be_short);
    assert_near(counts_of(run)->rows[0].time_s.mean, 10, 1e-3);
    assert_null(find_function(run, "relax"));
    assert_int_equal(counts_of(run)->rows[1].doubt, DOUBT_COPY_REFUSED);
    assert_text_has(((struct analysed *)*state)->text, ">=10");
    assert_string_equal(counts_of(run)->uncounted[0].name, "of_a_later_release");
}

static void a_message_that_points_outside_its_profile_is_refused(void **state)
{
    struct analysed *test = *state;
    struct simulated *node = counting_node(state);
    struct draft draft;
    ProfileProcess *process = add_rank(node, 0, 1, &draft);

    add_calls(&draft, "solve", 1, DOUBT_NONE);
    draft.functions[0].module = 99;
    attach(node, process, &draft);
    analysed_begin(test);
    assert_int_equal(analysis_add_upload(test->analysis, simulated_upload(node), NULL), 0);
    assert_int_equal(analysed_finish(test)->profiles_unreadable, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(ranks_that_never_called_are_zeros_and_uncounted_ranks_are_left_out),
        ANALYSED_TEST(a_copy_that_was_refused_makes_the_sum_short),
        ANALYSED_TEST(a_message_that_points_outside_its_profile_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
