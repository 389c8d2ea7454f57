/* Simulated heaps: their callers, their merging, and the finding about growth. */
#include "analysis/sections/heap/parts.h"
#include "common/format/extension.h"
#include "tests/support/analysed.h"

#define SLICES 40
#define SLICE_S 25
#define STACKS_MAX 8

/* MiB for a part of the whole time. */
typedef double shape(double part);

struct simulated_heap {
    struct simulated *node;
    ProfileProcess *process;
    ProfileHeap message;
    ProfileHeap__Stack stacks[STACKS_MAX];
    ProfileHeap__Stack *list[STACKS_MAX];
    uint64_t slice_kib[SLICES];
};

static void begin_rank(struct simulated_heap *heap, struct simulated *node, uint32_t rank,
                       uint32_t ranks)
{
    *heap = (struct simulated_heap){node, simulated_rank(node, "solver", "0", rank, ranks),
                                    .message = PROFILE_HEAP__INIT};
    node->upload.mode = "heap";
    heap->message.sight = PROFILE_HEAP__SIGHT__SEEN;
    heap->message.stacks = heap->list;
    simulated_cpu(node, heap->process, 0, "main", SLICES * SLICE_S);
}

/* The stack's innermost function must be new to the node. */
static ProfileHeap__Stack *add_stack(struct simulated_heap *heap, const char *frames,
                                     uint64_t peak_mib, uint64_t end_mib)
{
    ProfileHeap__Stack *stack = &heap->stacks[heap->message.n_stacks];

    simulated_cpu(heap->node, heap->process, 0, frames, 0.01);
    profile_heap__stack__init(stack);
    stack->call = (uint32_t)heap->node->profile.n_call_parent;
    stack->peak_bytes = peak_mib * MIB;
    stack->end_bytes = end_mib * MIB;
    heap->list[heap->message.n_stacks++] = stack;
    return stack;
}

static void end_rank(struct simulated_heap *heap)
{
    assert_int_equal(extension_add(&heap->process->base, &heap->message.base, &heap->node->arena),
                     0);
}

static void assert_row(const struct heap_caller_row *row, const char *function, const char *via,
                       double peak_mib)
{
    assert_string_equal(row->function, function);
    assert_string_equal(row->via, via);
    assert_near(row->peak_bytes, peak_mib * MIB, 0);
}

static void bytes_go_to_the_innermost_function_of_the_users(void **state)
{
    struct simulated_heap heap;
    const struct heap *merged;

    begin_rank(&heap, analysed_node(*state, 0, "n1"), 0, 1);
    add_stack(&heap, "main > build > std::vector<int>::resize > operator new@libstdc++.so.6", 50,
              0);
    add_stack(&heap, "main > build > xmalloc", 10, 0);
    add_stack(&heap, "main > std::sort<Less> > compare > strdup@libc.so.6", 40, 0);
    add_stack(&heap, "main > MPI_Init@libmpi.so.40 > pool_grow@libfabricated.so", 30, 0);
    add_stack(&heap, "start_thread@libc.so.6 > progress@libmpi.so.40 > grow@libmpi.so.40", 20, 0);
    add_stack(&heap, "main > lost", 5, 0)->call = 0;
    end_rank(&heap);
    merged = heap_of(analyse(*state)->runs);
    assert_int_equal(merged->count, 5);
    assert_row(&merged->rows[0], "build", "std::vector<int>::resize", 60);
    assert_row(&merged->rows[1], "compare", "strdup", 40);
    assert_row(&merged->rows[2], "main", "MPI_Init", 30);
    assert_row(&merged->rows[3], "progress", "grow", 20);
    assert_row(&merged->rows[4], NAME_UNKNOWN_CALLER, "", 5);
}

static void ranks_merge_and_one_that_was_not_seen_is_in_no_figure(void **state)
{
    struct analysed *test = *state;
    struct simulated_heap heap;
    const struct heap *merged;

    begin_rank(&heap, analysed_node(test, 0, "n1"), 0, 3);
    add_stack(&heap, "main > grid", 100, 70);
    end_rank(&heap);
    begin_rank(&heap, analysed_node(test, 0, "n2"), 1, 3);
    heap.message.sight = PROFILE_HEAP__SIGHT__INTERRUPTED;
    end_rank(&heap);
    begin_rank(&heap, analysed_node(test, 0, "n3"), 2, 3);
    add_stack(&heap, "main > grid", 300, 10);
    add_stack(&heap, "main > gather", 40, 0);
    heap.message.peak_us = 12000000;
    end_rank(&heap);
    merged = heap_of(analyse(test)->runs);
    assert_row(&merged->rows[0], "grid", "", 300);
    assert_int_equal(merged->rows[0].rank, 2);
    assert_near(merged->rows[0].mean_peak_bytes, 200 * MIB, 0);
    assert_near(merged->rows[0].end_bytes, 70 * MIB, 0);
    assert_near(merged->rows[1].mean_peak_bytes, 20 * MIB, 0);
    assert_text_has(test->text, "340 MiB live at the peak, after 12.0 s in rank 2 (mean 220 MiB)");
    assert_text_has(test->text, "Allocations of 1 rank could not be seen");
}

static void a_stack_that_the_profile_lacks_is_refused(void **state)
{
    struct simulated_heap heap;

    begin_rank(&heap, analysed_node(*state, 0, "n1"), 0, 1);
    add_stack(&heap, "main > grid", 1, 1)->call++;
    end_rank(&heap);
    assert_false(heap_is_sound(heap.process, &heap.node->profile));
}

static void follow(struct simulated_heap *heap, shape *level)
{
    for (int i = 0; i < SLICES; i++) {
        for (int step = 0; step < 64; step++)
            heap->slice_kib[i] += (uint64_t)(level((i + (step + 0.5) / 64) / SLICES) * KIB / 64);
    }
    heap->message.slice_us = SLICE_S * 1000000ULL;
    heap->message.slice_kib = heap->slice_kib;
    heap->message.n_slice_kib = SLICES;
}

static double leak(double part)
{
    return 500 + 1000 * part;
}

static double leak_then_clearing(double part)
{
    return part < 0.94 ? leak(part) : 0;
}

static double late_leak(double part)
{
    return leak(fmax(part, 0.5));
}

static double leak_under_a_saw(double part)
{
    return leak(part) + 300 * fmod(part * 23, 1);
}

static double leak_after_set_up(double part)
{
    return leak(part) + 20000 * fmin(part, 0.3);
}

static double plateau(double part)
{
    return leak(fmin(part, 0.8));
}

static double set_up(double part)
{
    return 5000 * fmin(part, 0.1);
}

static double late_step(double part)
{
    return part < 0.7 ? 500 : 1500;
}

static double trickle(double part)
{
    return 500 + 10 * part;
}

static double teeth;

static double sawtooth(double part)
{
    return leak(fmod(part * teeth, 1));
}

static double growth_mib_per_s(shape *level)
{
    struct simulated_heap heap;
    struct analysed *test;
    double bytes_per_s;

    analysed_setup((void **)&test);
    begin_rank(&heap, analysed_node(test, 0, "n1"), 0, 1);
    add_stack(&heap, "main > step", 1500, 1500);
    follow(&heap, level);
    end_rank(&heap);
    bytes_per_s = heap_of(analyse(test)->runs)->growth.steady.bytes_per_s;
    assert_int_equal(test->job->runs->finding_count, bytes_per_s > 0);
    analysed_teardown((void **)&test);
    return bytes_per_s / MIB;
}

static void steady_growth_is_found_with_its_rate(void **state)
{
    (void)state;
    assert_near(growth_mib_per_s(leak), 1, 0.01);
    assert_near(growth_mib_per_s(leak_then_clearing), 1, 0.01);
    assert_near(growth_mib_per_s(late_leak), 1, 0.02);
    assert_near(growth_mib_per_s(leak_under_a_saw), 1, 0.15);
    assert_near(growth_mib_per_s(leak_after_set_up), 1, 0.01);
}

static void its_near_twins_are_not(void **state)
{
    (void)state;
    assert_near(growth_mib_per_s(plateau), 0, 0);
    assert_near(growth_mib_per_s(set_up), 0, 0);
    assert_near(growth_mib_per_s(late_step), 0, 0);
    assert_near(growth_mib_per_s(trickle), 0, 0);
    for (int tenths = 20; tenths < 450; tenths++) {
        teeth = tenths / 10.0;
        assert_near(growth_mib_per_s(sawtooth), 0, 0);
    }
}

/* Two ranks on a node each grow by 1 MiB a second, with 3,000 MiB in use of 9,000. */
static const char *advice_on_leak(struct analysed *test, uint64_t resident_mib, Ending ending)
{
    static const char *const stacks[] = {"main > remember > xmalloc", "main > remember > xcalloc"};
    struct simulated *node = analysed_node(test, 0, "n1");
    const struct run *run;

    for (uint32_t rank = 0; rank < 2; rank++) {
        struct simulated_heap heap;

        begin_rank(&heap, node, rank, 2);
        add_stack(&heap, stacks[rank], 1500, 1500)->growth_bytes_per_s = MIB;
        follow(&heap, leak);
        end_rank(&heap);
        heap.process->ending = ending;
        heap.process->peak_rss_kib = resident_mib * KIB;
        heap.process->limited_peak_kib = 2 * resident_mib * KIB;
        heap.process->memory_limit_kib = 9000 * KIB;
    }
    run = analyse(test)->runs;
    for (size_t i = 0; i < run->finding_count; i++) {
        if (run->findings[i].kind == FINDING_HEAP_GROWTH)
            return run->findings[i].text;
    }
    return "";
}

static void the_finding_says_when_the_nodes_limit_is_reached(void **state)
{
    const char *text = advice_on_leak(*state, 1500, ENDING__EXIT);

    assert_text_has(text, "The heaps of 2 ranks grew steadily, by up to ");
    assert_text_has(text, ", in remember.");
    assert_text_has(text, "the memory limit of 9000 MiB would be reached after 50 min 00 s more.");
}

/* Rank 0 is as fast as any, but alone on its node. */
static void the_node_that_is_full_first_counts(void **state)
{
    struct simulated *nodes[] = {analysed_node(*state, 0, "n1"), analysed_node(*state, 0, "n2")};

    for (uint32_t rank = 0; rank < 3; rank++) {
        struct simulated_heap heap;

        begin_rank(&heap, nodes[rank > 0], rank, 3);
        follow(&heap, leak);
        end_rank(&heap);
        heap.process->peak_rss_kib = 1500 * KIB;
        heap.process->limited_peak_kib = (rank > 0 ? 3000 : 1500) * KIB;
        heap.process->memory_limit_kib = 9000 * KIB;
    }
    assert_near(heap_of(analyse(*state)->runs)->growth.limit_in_s, 3000, 1);
}

static void untouched_memory_reaches_no_limit(void **state)
{
    assert_text_has(advice_on_leak(*state, 20, ENDING__EXIT), "Resident memory has not followed");
}

static void after_a_memory_kill_the_limit_was_reached(void **state)
{
    assert_text_has(advice_on_leak(*state, 1500, ENDING__OUT_OF_MEMORY),
                    "went on until the memory limit was reached, after 16 min 40 s.");
    assert_true(((struct analysed *)*state)->job->runs->findings[1].saving_core_s > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(bytes_go_to_the_innermost_function_of_the_users),
        ANALYSED_TEST(ranks_merge_and_one_that_was_not_seen_is_in_no_figure),
        ANALYSED_TEST(a_stack_that_the_profile_lacks_is_refused),
        cmocka_unit_test(steady_growth_is_found_with_its_rate),
        cmocka_unit_test(its_near_twins_are_not),
        ANALYSED_TEST(the_finding_says_when_the_nodes_limit_is_reached),
        ANALYSED_TEST(the_node_that_is_full_first_counts),
        ANALYSED_TEST(untouched_memory_reaches_no_limit),
        ANALYSED_TEST(after_a_memory_kill_the_limit_was_reached),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
