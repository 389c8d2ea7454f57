/* The report's JSON and text: its layout, its bounds, and what it does with damaged JSON. */
/* tests/run: computes, 10 s */
#include <stdlib.h>
#include <string.h>

#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "common/base/text.h"
#include "tests/support/analysed.h"

#define PAIR "main > LAMMPS_NS::PairLJCut::compute@liblammps.so.0"
#define BUILD "main > LAMMPS_NS::NPairHalfBinAtomonlyNewton::build@liblammps.so.0"
#define SEND "main > LAMMPS_NS::CommBrick::reverse_comm@liblammps.so.0 > MPI_Send@libmpi.so.40"

static void simulate_uneven_run(struct analysed *test)
{
    static const double seconds[2][3] = {{4, 0.84, 0.16}, {1, 0.16, 3.84}};
    struct simulated *sim = analysed_node(test, 0, "n1");

    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(sim, "lmp", "0", rank, 2);

        process->command = "lmp -in lj-uneven.in";
        process->mpi_library = "/usr/lib/libmpi.so.40.30.4";
        process->peak_rss_kib = (37 - 6 * rank) * 1024ULL;
        simulated_cpu(sim, process, 0, PAIR, seconds[rank][0]);
        simulated_cpu(sim, process, 0, BUILD, seconds[rank][1]);
        simulated_cpu(sim, process, 0, SEND, seconds[rank][2]);
    }
    sim->profile.sampler_cpu_us = 20000;
}

static void assert_fits(const char *text, size_t most_lines)
{
    size_t lines = 0;

    for (const char *at = text; *at; at = strchr(at, '\n') + 1, lines++) {
        char *line = strndup(at, strcspn(at, "\n"));
        size_t length = strlen(line);

        text_make_printable(line, length);
        assert_memory_equal(line, at, length);
        if (!text_starts_with(line, "Details"))
            assert_in_range(text_columns(line), 0, PAGE_COLUMNS);
        free(line);
    }
    assert_in_range(lines, 2, most_lines);
}

static void an_uneven_run_reads_as_designed(void **state)
{
    struct analysed *test = *state;

    simulate_uneven_run(test);
    analyse(test);
    assert_text_has(
        test->text,
        "============================= siteprof: job 12345 ==============================\n"
        "Program   lmp -in lj-uneven.in                                 COMPLETED, exit 0\n"
        "Layout    1 node, 2 ranks x 1 thread                                    Open MPI\n"
        "Time      5.0 s elapsed; 10.0 of 10.0 allocated core-seconds used\n"
        "Memory    peak 37 MiB (rank 0), least 31 MiB (rank 1)\n"
        "Verdict   Compute-bound: 60% compute, 40% MPI, 0% I/O. Load balance 62%.\n"
        "\n"
        "What to do first\n"
        " 1. Rank 0 computes 4.2 times as long as rank 1, which waits in MPI_Send (from\n"
        "    LAMMPS_NS::CommBrick::reverse_comm). Even work would save about 1.8 s. Turn\n"
        "    on the program's load balancing, or split its input more evenly.\n"
        "\n"
        "  Time%    Min   Mean    Max  Rank   Imb.  Imb.%  Group / function\n"
        "  60.0%   1.16   3.00   4.84     0   1.84    76%  USER\n"
        "  50.0%   1.00   2.50   4.00     0   1.50    75%    PairLJCut::compute\n"
        "  10.0%   0.16   0.50   0.84     0   0.34    81%    NPairHalfBinAtomon...::build\n"
        "  40.0%   0.16   2.00   3.84     1                MPI\n"
        "  40.0%   0.16   2.00   3.84     1                  MPI_Send\n"
        "\n"
        "   Rank  Node  Compute    MPI   # compute  . MPI\n"
        "      0  n1       4.84   0.16   #######################################.\n"
        "      1  n1       1.16   3.84   #########...............................\n"
        "\n"
        "MPI       Communication efficiency 97%, parallel efficiency 60%.\n"
        "Counters  not available: no thread was seen computing for long enough.\n"
        "Quality   2 of 2 ranks; 1000 samples at 100 Hz; shares +/-3 points.\n");
    assert_text_has(test->text, "\nOverhead  0.20% of the job's CPU time");
    assert_text_has(test->text, "\nDetails   https://profile.example.org/jobs/12345\n");
}

static void the_json_has_the_promised_fields_and_null_for_the_unmeasured(void **state)
{
    struct analysed *test = *state;
    const json_t *run;
    const json_t *function;

    simulate_uneven_run(test);
    test->nodes[0]->profile.processes[1]->cpu_known = false;
    analyse(test);
    run = json_array_get(value_at(test->json, "runs"), 0);
    function = json_array_get(value_at(run, "functions"), 0);
    assert_string_equal(text_at(run, "program"), "lmp");
    assert_int_equal(count_at(run, "ranks_reported"), 2);
    assert_string_equal(text_at(function, "name"), "LAMMPS_NS::PairLJCut::compute");
    assert_string_equal(text_at(function, "library"), "liblammps.so.0");
    assert_near(figure_at(value_at(function, "total_s"), "max"), 4, 0);
    assert_near(figure_at(function, "imbalance_pct"), 75, 0);
    assert_near(figure_at(json_array_get(value_at(run, "findings"), 0), "saving_core_s"), 3.68, 0);
    assert_true(json_is_null(value_at(json_array_get(value_at(run, "rank_rows"), 1), "user_s")));
}

static void losses_and_a_lowered_rate_are_told(void **state)
{
    struct analysed *test = *state;
    NodeProfile *profile;

    simulate_uneven_run(test);
    profile = &test->nodes[0]->profile;
    profile->lowest_rate_hz = 25;
    profile->processes_lost = 2;
    profile->processes[0]->threads[0]->samples_dropped = 7;
    profile->processes[1]->threads[0]->stacks_cut = 1;
    analyse(test);
    assert_text_has(test->text,
                    "7 samples dropped. 1 stack cut short. The rate was lowered from 100 to");
    assert_text_has(test->text, "Lost      2 processes");
}

/* One rank alone runs `checkpoint`; all have many functions, in every group, and threads. */
static void simulate_busy_rank(struct simulated *sim, ProfileProcess *process)
{
    static const char *const libraries[] = {
        "app",        "libmpi.so",   "libgomp.so",     "libblas.so", "libfftw3.so", "libm.so",
        "libhdf5.so", "libpetsc.so", "libjemalloc.so", "python3",    "libc.so.6",
    };

    for (size_t i = 0; i < 22; i++) {
        struct phrase stack =
            phrase("main > a_function_with_quite_a_long_name_%zu@%s", i, libraries[i / 2]);

        simulated_cpu(sim, process, 0, stack.text, 5000);
        simulated_cpu(sim, process, 1, stack.text, 5000);
    }
}

static void a_hundred_thousand_ranks_fit_the_page(void **state)
{
    const uint32_t nodes = 800;
    const uint32_t node_ranks = 125;
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "");

    for (uint32_t i = 0; i < node_ranks; i++)
        simulate_busy_rank(sim, simulated_rank(sim, "app", "0", i, nodes * node_ranks));
    sim->upload.step_nodes = nodes;
    analysed_begin(test);
    for (uint32_t node = 0; node < nodes; node++) {
        struct phrase name = phrase("a-long-node-name-%u", node);

        sim->upload.node = name.text;
        for (uint32_t i = 0; i < node_ranks; i++)
            sim->profile.processes[i]->rank = node * node_ranks + i;
        if (node == nodes - 1)
            simulated_cpu(sim, sim->profile.processes[7], 0, "main > checkpoint", 90000);
        assert_int_equal(analysis_add(test->analysis, &sim->upload, &sim->profile, NULL), 0);
    }
    assert_true(analysed_finish(test)->complete);
    assert_fits(test->text, 60);
    assert_text_has(test->text, " core-hours used");
    assert_text_has(test->text, "100000 of 100000 ranks");
    assert_text_has(test->text, "100%    checkpoint\n");
    assert_text_has(test->text, "\n  99882  a-long-no...");
}

static void thousands_of_runs_fit_the_page_unless_all_are_wanted(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    char *all;

    for (uint32_t rank = 0; rank < 20; rank++)
        simulate_busy_rank(sim, simulated_rank(sim, "app", "", rank, 21));
    simulated_cpu(sim, sim->profile.processes[0], 0, "main > MPI_Wait@libmpi.so", 90000);
    simulated_process(sim, "static")->not_sampled = NOT_SAMPLED__STATIC;
    sim->upload.step_nodes = 2;
    analysed_begin(test);
    for (uint32_t step = 0; step < 1500; step++) {
        struct phrase launch = phrase("%u", step);

        sim->upload.step_id = step;
        for (size_t i = 0; i < 20; i++)
            sim->profile.processes[i]->launch = launch.text;
        assert_int_equal(analysis_add(test->analysis, &sim->upload, &sim->profile, NULL), 0);
    }
    assert_int_equal(analysed_finish(test)->run_count, 1500);
    assert_fits(test->text, 60);
    assert_text_has(test->text, " run 1 of 1500 ");
    assert_int_equal(count_at(value_at(test->json, "runs_omitted"), "count"), 500);
    all = report_text(test->json, &(struct report_options){.all = true});
    assert_text_has(all, " run 1000 of 1500 ");
    free(all);
}

static json_t *odd_value(uint64_t *seed)
{
    static const char *const values[] = {
        "null",
        "true",
        "[]",
        "{}",
        "[{},[],3]",
        "-1",
        "9223372036854775807",
        "-9223372036854775808",
        "1e308",
        "-1e308",
        "0",
        "\"\\u001b[2J\\n\\u009b\\u202e%s%n\"",
        "\"::<::\"",
    };
    struct phrase long_text = {""};

    if (draw(seed, 4) > 0)
        return json_loads(values[draw(seed, sizeof values / sizeof *values)], JSON_DECODE_ANY,
                          NULL);
    for (uint32_t i = draw(seed, 120); i > 0; i--)
        phrase_add(&long_text, "%s", draw(seed, 2) ? "\xe6\xbc\xa2\xc3\xa9" : "a::b ");
    return json_string(long_text.text);
}

/* Walks down to a random field, and replaces its value. */
static void damage(json_t *json, uint64_t *seed)
{
    while (json_object_size(json) > 0) {
        void *field = json_object_iter(json);
        json_t *inner;

        for (uint32_t skip = draw(seed, json_object_size(json)); skip > 0; skip--)
            field = json_object_iter_next(json, field);
        if (value_at(json, "runs") && draw(seed, 4) > 0)
            field = json_object_iter_at(json, "runs");
        inner = json_object_iter_value(field);
        if (json_array_size(inner) > 0)
            inner = json_array_get(inner, draw(seed, json_array_size(inner)));
        if (json_object_size(inner) == 0 || draw(seed, 30) == 0) {
            json_object_iter_set_new(json, field, odd_value(seed));
            return;
        }
        json = inner;
    }
}

static void damaged_json_still_gives_printable_lines_that_fit(void **state)
{
    struct analysed *test = *state;

    simulate_uneven_run(test);
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round;
        char *text;

        if (round == 300)
            simulate_busy_rank(test->nodes[0], simulated_process(test->nodes[0], "post"));
        analyse(test);
        for (int i = 0; i < 20; i++)
            damage(test->json, &seed);
        text = report_text(test->json, NULL);
        assert_fits(text, 120);
        free(text);
    }
}

static void long_names_keep_what_tells_them_apart(void **state)
{
    static const char *const names[][2] = {
        {"a::b::Grid::sweep", "Grid::sweep"},
        {"std::vector<std::pair<int, std::string>>::resize", "vector<std::p...::resize"},
        {"a_program_with_a_long_name+0x48bc10", "a_program_wi...+0x48bc10"},
        {"a_function_with_a_very_long_name", "a_function_with_a_ver..."},
    };

    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(phrase_function(names[i][0], 24).text, names[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(an_uneven_run_reads_as_designed),
        ANALYSED_TEST(the_json_has_the_promised_fields_and_null_for_the_unmeasured),
        ANALYSED_TEST(losses_and_a_lowered_rate_are_told),
        ANALYSED_TEST(a_hundred_thousand_ranks_fit_the_page),
        ANALYSED_TEST(thousands_of_runs_fit_the_page_unless_all_are_wanted),
        ANALYSED_TEST(damaged_json_still_gives_printable_lines_that_fit),
        ANALYSED_TEST(long_names_keep_what_tells_them_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
