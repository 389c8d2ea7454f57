/* The command with which a lite report ends, on simulated jobs. */
#include <string.h>

#include "common/format/upload.h"
#include "tests/support/analysed.h"

struct use {
    const char *stack;
    double seconds;
};

/* Two ranks, of which the second has `skew` times the first use. */
static struct simulated *add_ranks(struct analysed *test, const struct use uses[], double skew)
{
    struct simulated *node = analysed_node(test, 0, "n1");

    node->upload.step_tasks = 2;
    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(node, "solver", "0", rank, 2);

        process->command = "./solver -n 5";
        process->word_breaks = 3;
        for (const struct use *use = uses; use->stack; use++)
            simulated_cpu(node, process, 0, use->stack,
                          use->seconds * (rank == 1 && use == uses ? skew : 1));
        if (rank == 0 && skew > 1)
            simulated_cpu(node, process, 0, "main > MPI_Barrier@libmpi.so.40",
                          uses->seconds * (skew - 1));
    }
    return node;
}

static const char *proposal(struct analysed *test)
{
    json_t *run;

    analyse(test);
    run = json_array_get(json_object_get(test->json, "runs"), 0);
    return json_string_value(json_object_get(json_object_get(run, "next_experiment"), "command"))
               ?: "";
}

static const struct use computing[] = {
    {"main > physics::Grid<double, 3>::relax", 50},
    {"main > dgemm@libopenblas.so.0", 30},
    {"main", 15},
    {"main > output", 5},
    {0},
};

static void computing_proposes_counts_of_what_leads(void **state)
{
    struct analysed *test = *state;

    add_ranks(test,
              (const struct use[]){
                  {"main > relax<3>", 50}, computing[1], computing[2], computing[3], {0}},
              1);
    assert_string_equal(
        proposal(test),
        "SITEPROF_FUNCTIONS=blas,relax srun --profile=counts -N1 -n2 ./solver -n 5");
    assert_text_has(test->text, "./solver -n 5\n=====");
}

static void a_batch_job_is_submitted_again(void **state)
{
    struct simulated *script = analysed_node(*state, STEP_BATCH, "n1");

    script->upload.job_name = "my job.sh";
    add_ranks(*state, computing, 1);
    assert_string_equal(proposal(*state), "SITEPROF_FUNCTIONS=blas,physics::Grid::relax sbatch "
                                          "--profile=counts 'my job.sh'");
}

static void arguments_get_their_quotes_back(void **state)
{
    ProfileProcess *process = add_ranks(*state, computing, 1)->profile.processes[0];

    process->command = "./solver two words  it's a;b";
    process->word_breaks = 1 + 4 + 8 + 16;
    assert_text_has(proposal(*state), "-n2 ./solver 'two words' '' 'it'\\''s' 'a;b'");
}

static void the_arguments_of_an_older_upload_are_not_guessed(void **state)
{
    struct simulated *node = add_ranks(*state, computing, 1);

    node->profile.processes[0]->word_breaks = 0;
    assert_text_has(proposal(*state), "-n2 COMMAND");
}

static void waiting_in_mpi_proposes_full(void **state)
{
    add_ranks(*state, (const struct use[]){computing[0], {"main > MPI_Send@libmpi.so.40", 40}, {0}},
              1);
    assert_text_has(proposal(*state), "srun --profile=full -N1");
}

static void uneven_ranks_propose_a_trace(void **state)
{
    add_ranks(*state, computing, 3);
    assert_text_has(proposal(*state), "--profile=full,trace");
}

static void time_in_hdf5_proposes_its_group(void **state)
{
    add_ranks(*state, (const struct use[]){computing[0], {"main > H5Dwrite@libhdf5.so", 40}, {0}},
              1);
    assert_text_has(proposal(*state), "SITEPROF_FUNCTIONS=hdf5 srun --profile=counts");
}

static void running_out_of_memory_proposes_heap(void **state)
{
    add_ranks(*state, computing, 1)->profile.processes[0]->ending = ENDING__OUT_OF_MEMORY;
    assert_text_has(proposal(*state), "srun --profile=heap");
}

static void nothing_is_proposed_for_time_in_main_or_with_no_name(void **state)
{
    add_ranks(*state, (const struct use[]){{"main", 80}, {"main > solver+0x1234", 20}, {0}}, 1);
    assert_string_equal(proposal(*state), "");
    assert_null(strstr(((struct analysed *)*state)->text, "Next"));
}

static void nothing_is_proposed_in_another_mode(void **state)
{
    add_ranks(*state, computing, 1)->upload.mode = "full";
    assert_string_equal(proposal(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(computing_proposes_counts_of_what_leads),
        ANALYSED_TEST(a_batch_job_is_submitted_again),
        ANALYSED_TEST(arguments_get_their_quotes_back),
        ANALYSED_TEST(the_arguments_of_an_older_upload_are_not_guessed),
        ANALYSED_TEST(waiting_in_mpi_proposes_full),
        ANALYSED_TEST(uneven_ranks_propose_a_trace),
        ANALYSED_TEST(time_in_hdf5_proposes_its_group),
        ANALYSED_TEST(running_out_of_memory_proposes_heap),
        ANALYSED_TEST(nothing_is_proposed_for_time_in_main_or_with_no_name),
        ANALYSED_TEST(nothing_is_proposed_in_another_mode),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
