/* How runs of Java, Julia, Node and R are named and judged. */
#include <string.h>

#include "common/base/script_command.h"
#include "tests/support/analysed.h"

#define COLLECTOR "thread_native_entry@libjvm.so > WorkerThread::run@libjvm.so > mark@libjvm.so"

static void a_run_is_named_for_what_its_command_runs(void **unused)
{
    static const char *const cases[][3] = {
        {"java", "java -Xmx4g -cp lib/A.jar:. org.bio.Kmer Input", "org.bio.Kmer"},
        {"java", "java -Dx=1 -jar /opt/picard.jar SortSam", "picard.jar"},
        {"java", "java --add-opens a/b=C -p mods -m app/org.Main", "org.Main"},
        {"java", "java src/Hello.java", "Hello.java"},
        {"java", "java @options Input", "none"},
        {"java", "java -Dtitle=my run Main", "none"},
        {"java", "java -jar", "none"},
        {"R", "/usr/lib/R/bin/exec/R --no-echo --file=dir/boot.R --args x.R", "boot.R"},
        {"R", "R -f fit.R --restore", "fit.R"},
        {"R", "R --no-echo -e 1 --args --file=x", "none"},
        {"julia", "julia -t 4 --project=. -L setup.jl src/sim.jl more.jl", "sim.jl"},
        {"julia", "julia -e include(ARGS[1]) x.jl", "none"},
        {"julia", "./julia 800 600", "none"},
        {"node", "node --stack-size 900 -r hook.js main.mjs", "main.mjs"},
        {"node", "node /usr/bin/npm test.js", "npm"},
        {"node", "node -p x.js", "none"},
        {"python3", "python3 -u train.py", "train.py"},
        {"solver", "solver input.jl", "none"},
    };
    char copy[LIMIT_TEXT_BYTES + 1];

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(script_of_command(cases[i][0], cases[i][1], copy) ?: "none",
                            cases[i][2]);
}

static void half_a_class_is_no_name(void **unused)
{
    char command[LIMIT_TEXT_BYTES];
    char copy[LIMIT_TEXT_BYTES + 1];

    (void)unused;
    snprintf(command, sizeof command, "java -cp %0*d Km",
             (int)(sizeof command - sizeof "java -cp  Km"), 0);
    assert_null(script_of_command("java", command, copy));
}

static const struct run *collect_beside_work(struct analysed *test, double collector_s,
                                             double first_s, double second_s)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "java");

    simulated_cpu(sim, process, 0, "first", first_s);
    simulated_cpu(sim, process, 0, "second", second_s);
    simulated_cpu(sim, process, 1, COLLECTOR, collector_s * 0.9);
    simulated_cpu(sim, process, 2, COLLECTOR, collector_s * 0.1);
    return analyse(test)->runs;
}

static void a_collector_that_leads_is_the_one_finding(void **state)
{
    const struct run *run = collect_beside_work(*state, 40, 30, 30);

    assert_int_equal(run->finding_count, 1);
    assert_string_equal(run->findings->id, "garbage-collection");
    assert_text_has(run->findings->text, "40% of the CPU time");
    assert_text_has(run->findings->text, "-Xmx");
}

static void one_that_a_function_outweighs_is_none(void **state)
{
    assert_int_equal(collect_beside_work(*state, 40, 55, 5)->finding_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_named_for_what_its_command_runs),
        cmocka_unit_test(half_a_class_is_no_name),
        ANALYSED_TEST(a_collector_that_leads_is_the_one_finding),
        ANALYSED_TEST(one_that_a_function_outweighs_is_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
