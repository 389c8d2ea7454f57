/* The pairing of a trace's messages and the mending of its clocks, on simulated ranks. */
#include "cli/trace/blocks.h"
#include "common/base/clock.h"
#include "tests/support/analysed.h"

#define RANKS 6
#define NODES 3
#define MESSAGES 2000
#define WORLD 1 /* its serial */
#define BEGINNING_NS (1000 * NS_PER_S)

enum call {
    CALL_SEND,
    CALL_RECEIVE,
    CALLS
};

struct clock {
    int64_t offset_ns;
    double drift;
};

struct simulation {
    struct rules *rules;
    struct trace trace;
    struct clock clocks[NODES];
    struct buffer records[RANKS];
    uint64_t last_start_ns[RANKS];
    uint64_t seed;
};

static void add_record(struct buffer *records, enum trace_kind kind, const uint64_t *values)
{
    uint8_t bytes[TRACE_RECORD_BYTES_MAX];

    assert_int_equal(buffer_append(records, bytes, trace_record_write(bytes, kind, values)), 0);
}

#define ADD(test, rank, kind, ...)                                                                 \
    add_record(&(test)->records[rank], kind, (const uint64_t[TRACE_VALUES_MAX]){__VA_ARGS__})

/* `true_ns` counts from the beginning. The call takes 100 ns. */
static void end_call(struct simulation *test, uint32_t rank, enum call call, uint64_t true_ns)
{
    double drift = test->clocks[rank % NODES].drift;
    uint64_t start_ns = BEGINNING_NS + (uint64_t)((double)true_ns * (1 + drift));

    ADD(test, rank, TRACE_CALL, call, start_ns - test->last_start_ns[rank], 100);
    test->last_start_ns[rank] = start_ns;
}

static int set_up(void **state)
{
    struct simulation *test = calloc(1, sizeof *test);

    test->rules = rules_load(NULL, NULL);
    test->seed = 1;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ADD(test, rank, TRACE_THREAD, 0, rank, RANKS);
        ADD(test, rank, TRACE_COMM, WORLD, 0x44, TRACE_COMM_WORLD, rank);
    }
    *state = test;
    return trace_init(&test->trace, test->rules);
}

static int tear_down(void **state)
{
    struct simulation *test = *state;

    for (uint32_t rank = 0; rank < RANKS; rank++)
        buffer_release(&test->records[rank]);
    trace_release(&test->trace);
    rules_destroy(test->rules);
    free(test);
    return 0;
}

static void read_rank(struct simulation *test, uint32_t rank)
{
    char *names[CALLS] = {"MPI_Send", "MPI_Recv"};
    char node[] = {(char)('a' + rank % NODES), '\0'};
    struct block_reader reader = {.trace = &test->trace, .source = &(struct trace_source){0}};
    TraceHead head = TRACE_HEAD__INIT;
    TraceProcess process = TRACE_PROCESS__INIT;
    TraceCalls calls = TRACE_CALLS__INIT;
    TraceBlock block = TRACE_BLOCK__INIT;

    head.node = node;
    head.epoch_offset_ns = (uint64_t)(test->clocks[rank % NODES].offset_ns + 100000 * NS_PER_S);
    head.n_mpi_calls = CALLS;
    head.mpi_calls = names;
    process.launch = "simulated";
    calls.records =
        (ProtobufCBinaryData){test->records[rank].size, (uint8_t *)test->records[rank].data};
    block.head = &head;
    block.n_processes = block.n_calls = 1;
    block.processes = (TraceProcess *[]){&process};
    block.calls = (TraceCalls *[]){&calls};
    assert_int_equal(blocks_add(&reader, &block, NULL), 0);
    blocks_release(&reader);
}

static void finish(struct simulation *test)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        if (test->last_start_ns[rank])
            read_rank(test, rank);
    }
    assert_int_equal(trace_finish(&test->trace), 0);
}

/* One in each 10 ms, between any two ranks. Each takes 1 to 50 us. */
static void exchange_at_random(struct simulation *test)
{
    for (uint64_t i = 0; i < MESSAGES; i++) {
        uint32_t from = draw(&test->seed, RANKS);
        uint32_t to = draw(&test->seed, RANKS);
        uint32_t tag = draw(&test->seed, 3);

        ADD(test, from, TRACE_SEND, WORLD, to, tag, i);
        end_call(test, from, CALL_SEND, i * 10 * NS_PER_MS);
        ADD(test, to, TRACE_RECEIVE, WORLD, from, tag, i);
        end_call(test, to, CALL_RECEIVE, i * 10 * NS_PER_MS + 900 + draw(&test->seed, 49000));
    }
}

/* Returns the longest time that a message takes. */
static uint64_t assert_in_order(const struct trace *trace)
{
    uint64_t longest_ns = 0;

    for (size_t i = 0; i < trace->meetings.count; i++) {
        const struct meeting *meeting = &trace->meetings.items[i];
        uint64_t sent_ns = transfer_start_ns(trace, &trace->transfers.items[meeting->first]);
        uint64_t arrived_ns = transfer_end_ns(trace, &trace->transfers.items[meeting->last]);

        if (meeting->refuted || meeting->entries != 1)
            continue;
        assert_true(arrived_ns > sent_ns);
        longest_ns = arrived_ns - sent_ns > longest_ns ? arrived_ns - sent_ns : longest_ns;
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct track *track = &trace->processes.items[i].tracks.items[0];

        for (size_t k = 0; k < track->calls.count; k++) {
            assert_true(track->calls.items[k].start_ns < track->calls.items[k].end_ns);
            assert_true(k == 0
                        || track->calls.items[k - 1].end_ns <= track->calls.items[k].start_ns);
        }
    }
    return longest_ns;
}

static void clocks_that_agree_are_left_alone(void **state)
{
    struct simulation *test = *state;

    exchange_at_random(test);
    finish(test);
    assert_int_equal(test->trace.messages_matched, MESSAGES);
    assert_int_equal(test->trace.greatest_shift_ns, 0);
}

static void offsets_are_found_to_within_a_fast_message(void **state)
{
    struct simulation *test = *state;

    test->clocks[1].offset_ns = 3600 * NS_PER_S;
    test->clocks[2].offset_ns = -(int64_t)(2 * NS_PER_MS);
    exchange_at_random(test);
    finish(test);
    assert_int_equal(test->trace.messages_matched, MESSAGES);
    assert_in_range(assert_in_order(&test->trace), 49000, 52000);
}

/* Over the 20 s the clocks move 1 ms and 2 ms from the first, so no offset would do. */
static void no_message_arrives_early_when_clocks_drift(void **state)
{
    struct simulation *test = *state;

    test->clocks[1] = (struct clock){5 * NS_PER_MS, 50e-6};
    test->clocks[2] = (struct clock){-(int64_t)NS_PER_S, -100e-6};
    exchange_at_random(test);
    finish(test);
    assert_int_equal(test->trace.messages_matched, MESSAGES);
    assert_in_range(assert_in_order(&test->trace), 1, 3 * NS_PER_MS);
}

/* Rank 0 sends three equal messages. Rank 1 posts a receive, and then receives one. */
static uint64_t match_after_posting(struct simulation *test, uint64_t peer, uint64_t tag)
{
    for (uint64_t i = 0; i < 3; i++) {
        ADD(test, 0, TRACE_SEND, WORLD, 1, 7, 8);
        end_call(test, 0, CALL_SEND, i * 1000);
    }
    ADD(test, 1, TRACE_POST, WORLD, peer, tag, 2);
    end_call(test, 1, CALL_RECEIVE, 5000);
    ADD(test, 1, TRACE_RECEIVE, WORLD, 0, 7, 8);
    end_call(test, 1, CALL_RECEIVE, 6000);
    finish(test);
    return test->trace.messages_matched;
}

static uint32_t matched_send(const struct trace *trace)
{
    return trace->transfers.items[trace->meetings.items[0].first].posted.call;
}

static void an_open_receive_has_taken_its_message(void **state)
{
    struct simulation *test = *state;

    assert_int_equal(match_after_posting(test, 0, 7), 1);
    assert_int_equal(matched_send(&test->trace), 1);
}

static void an_open_receive_from_any_source_leaves_the_later_in_doubt(void **state)
{
    assert_int_equal(match_after_posting(*state, TRACE_ANY, 7), 0);
}

static void but_not_if_it_has_another_tag(void **state)
{
    struct simulation *test = *state;

    assert_int_equal(match_after_posting(test, TRACE_ANY, 6), 1);
    assert_int_equal(matched_send(&test->trace), 0);
}

/* Each receives before it sends, which cannot be. */
static void messages_in_a_circle_are_not_all_believed(void **state)
{
    struct simulation *test = *state;

    for (uint32_t rank = 0; rank < 2; rank++) {
        ADD(test, rank, TRACE_RECEIVE, WORLD, 1 - rank, 0, 8);
        end_call(test, rank, CALL_RECEIVE, 0);
        ADD(test, rank, TRACE_SEND, WORLD, 1 - rank, 0, 8);
        end_call(test, rank, CALL_SEND, 1000);
    }
    finish(test);
    assert_int_equal(test->trace.messages_matched, 1);
    assert_in_order(&test->trace);
}

static void records_at_random_give_a_sound_export(void **state)
{
    struct simulation *test = *state;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    json_t *json;

    for (uint64_t i = 0; i < 5000; i++) {
        uint32_t rank = draw(&test->seed, RANKS);
        enum trace_kind kind = TRACE_SEND + draw(&test->seed, TRACE_KINDS - TRACE_SEND);
        uint64_t values[TRACE_VALUES_MAX];

        for (int k = 0; k < TRACE_VALUES_MAX; k++)
            values[k] = draw(&test->seed, 500) ? draw(&test->seed, 3) : UINT64_MAX;
        add_record(&test->records[rank], kind, values);
        end_call(test, rank, draw(&test->seed, CALLS), i * 50);
    }
    finish(test);
    assert_in_order(&test->trace);
    assert_int_equal(trace_chrome.write(&test->trace, NULL, out, NULL), 0);
    fclose(out);
    json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    assert_true(json_array_size(json_object_get(json, "traceEvents")) > 5000);
    json_decref(json);
    free(text);
}

/* The wait is seen at 100 ms, and its rest is counted as 50 ms, though the thread ran from 120. */
static void a_wait_ends_before_the_work_that_follows_it(void **state)
{
    struct trace *trace = &((struct simulation *)*state)->trace;
    struct trace_sample samples[] = {{100 * NS_PER_MS, 100 * NS_PER_MS, 1, true},
                                     {150 * NS_PER_MS, 50 * NS_PER_MS, 1, true},
                                     {130 * NS_PER_MS, 10 * NS_PER_MS, 2, false},
                                     {200 * NS_PER_MS, 20 * NS_PER_MS, 1, true}};
    uint64_t ends_ms[] = {100, 120, 130, 200};
    struct trace_process process = {.program = "simulated", .launch = ""};
    struct track track = {.ring = NO_INDEX};

    for (size_t i = 0; i < 4; i++)
        assert_int_equal(vector_push(&track.samples, samples[i]), 0);
    assert_int_equal(vector_push(&process.tracks, track), 0);
    assert_int_equal(vector_push(&trace->processes, process), 0);
    assert_int_equal(trace_finish(trace), 0);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(track.samples.items[i].time_ns, ends_ms[i] * NS_PER_MS);
        assert_int_equal(track.samples.items[i].blocked, i != 2);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(clocks_that_agree_are_left_alone),
        TEST(offsets_are_found_to_within_a_fast_message),
        TEST(no_message_arrives_early_when_clocks_drift),
        TEST(an_open_receive_has_taken_its_message),
        TEST(an_open_receive_from_any_source_leaves_the_later_in_doubt),
        TEST(but_not_if_it_has_another_tag),
        TEST(messages_in_a_circle_are_not_all_believed),
        TEST(records_at_random_give_a_sound_export),
        TEST(a_wait_ends_before_the_work_that_follows_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
