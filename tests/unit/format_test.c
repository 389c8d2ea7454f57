/* Encoding and decoding uploads and profiles, and the texts in them. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/format/message.h"
#include "tests/support/analysed.h"

#define SEEDS 200

static struct simulated *random_node(uint64_t seed)
{
    static const char *const stacks[] = {"main", "main > f", "main > f > g@libm.so.6", "CUT > g",
                                         ""};
    struct simulated *sim = simulated_create(1, 0, "n1");

    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(sim, "app", "0", rank, 2);

        simulated_cpu(sim, process, 0, "main > f", 1);
        for (uint32_t i = draw(&seed, 12); i > 0; i--) {
            size_t thread = draw(&seed, 3);
            const char *stack = stacks[draw(&seed, sizeof stacks / sizeof *stacks)];

            simulated_cpu(sim, process, thread, stack, draw(&seed, 100000) / 10.0);
        }
    }
    return sim;
}

static void assert_same_message(const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    struct buffer packed[2] = {0};

    assert_int_equal(message_pack(a, &packed[0]), 0);
    assert_int_equal(message_pack(b, &packed[1]), 0);
    assert_int_equal(packed[0].size, packed[1].size);
    assert_memory_equal(packed[0].data, packed[1].data, packed[0].size);
    buffer_release(&packed[0]);
    buffer_release(&packed[1]);
}

static void what_is_encoded_decodes_unchanged(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulated *sim = random_node(seed);
        struct buffer bytes = {0};
        Upload *upload;
        NodeProfile *profile;

        assert_int_equal(upload_encode(simulated_upload(sim), &bytes, NULL), 0);
        upload = upload_decode(bytes.data, bytes.size, NULL);
        assert_non_null(upload);
        assert_same_message(&upload->base, &sim->upload.base);
        profile = profile_decode(upload->profile.data, upload->profile.len, NULL);
        assert_non_null(profile);
        assert_same_message(&profile->base, &sim->profile.base);
        profile_destroy(profile);
        upload_destroy(upload);
        buffer_release(&bytes);
        simulated_destroy(sim);
    }
}

static void a_profile_that_is_cut_or_has_a_changed_byte_is_refused(void **state)
{
    struct simulated *sim = random_node(1);
    ProtobufCBinaryData bytes = simulated_upload(sim)->profile;

    (void)state;
    for (size_t i = 0; i < bytes.len; i++) {
        assert_null(profile_decode(bytes.data, i, NULL));
        bytes.data[i] ^= 0xff;
        assert_null(profile_decode(bytes.data, bytes.len, NULL));
        bytes.data[i] ^= 0xff;
    }
    simulated_destroy(sim);
}

/* Returns what the refusal must say, or NULL after the last kind of fault. */
static const char *plant_fault(NodeProfile *profile, int kind)
{
    ProfileProcess *process = profile->processes[0];

    switch (kind) {
    case 0:
        profile->format_version = FORMAT_VERSION + 1;
        return "this siteprof reads";
    case 1:
        profile->call_parent[0] = 1;
        return "call 1 of the profile refers to nothing";
    case 2:
        profile->call_function[0] = profile->n_functions;
        return "refers to nothing";
    case 3:
        profile->n_call_function--;
        return "differ in length";
    case 4:
        profile->functions[0]->module = profile->n_modules + 1;
        return "in a file that it lacks";
    case 5:
        process->rank = process->launch_ranks;
        return "is rank 2 of 2";
    case 6:
        process->forked_from = 1;
        return "a copy of a later one";
    case 7:
        process->end_us = process->start_us - 1;
        return "impossible figures";
    case 8:
        process->threads[0]->call_step[0] = profile->n_call_parent + 1;
        return "is damaged";
    case 9:
        process->threads[0]->call_cpu_us[0] = UINT64_MAX;
        return "is damaged";
    default:
        return NULL;
    }
}

static void an_impossible_profile_is_refused_with_the_cause(void **state)
{
    const char *cause = "";
    struct error err;

    (void)state;
    for (int kind = 0; cause; kind++) {
        struct simulated *sim = random_node(kind);

        cause = plant_fault(&sim->profile, kind);
        if (cause) {
            simulated_upload(sim);
            assert_null(profile_decode(sim->encoded.data, sim->encoded.size, &err));
            assert_text_has(err.text, cause);
        }
        simulated_destroy(sim);
    }
}

static void assert_upload_refused(const Upload *upload, const char *cause)
{
    struct buffer bytes = {0};
    struct error err;

    assert_int_equal(upload_encode(upload, &bytes, NULL), 0);
    assert_null(upload_decode(bytes.data, bytes.size, &err));
    assert_text_has(err.text, cause);
    buffer_release(&bytes);
}

static void an_impossible_upload_is_refused_with_the_cause(void **state)
{
    Upload upload = UPLOAD__INIT;

    (void)state;
    upload.job_id = 1;
    assert_upload_refused(&upload, "not a siteprof profile");
    upload.format_version = FORMAT_VERSION + 1;
    assert_upload_refused(&upload, "upgrade it");
    upload.format_version = FORMAT_VERSION;
    upload.step_nodes = LIMIT_RANKS + 1;
    assert_upload_refused(&upload, "nodes, tasks or CPUs");
    upload.end_us = UINT64_MAX;
    assert_upload_refused(&upload, "check the node's clock");
}

/* Damage under the checksum, as a faulty writer would leave it. */
static NodeProfile *decode_with_changed_bytes(const NodeProfile *sound, uint64_t seed)
{
    struct buffer packed = {0};
    struct buffer encoded = {0};
    NodeProfile *changed;
    NodeProfile *decoded = NULL;

    assert_int_equal(message_pack(&sound->base, &packed), 0);
    for (int i = 0; i < 2; i++) {
        size_t at = draw(&seed, packed.size);

        packed.data[at] = (char)draw(&seed, 256);
    }
    changed = node_profile__unpack(NULL, packed.size, (uint8_t *)packed.data);
    if (changed && profile_encode(changed, &encoded, NULL) == 0)
        decoded = profile_decode(encoded.data, encoded.size, NULL);
    node_profile__free_unpacked(changed, NULL);
    buffer_release(&packed);
    buffer_release(&encoded);
    return decoded;
}

static void whatever_decodes_can_be_reported(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = random_node(3);
    size_t reported = 0;

    for (uint64_t seed = 0; seed < 3000; seed++) {
        NodeProfile *profile = decode_with_changed_bytes(&sim->profile, seed);

        if (!profile)
            continue;
        analysed_begin(test);
        assert_int_equal(analysis_add(test->analysis, &sim->upload, profile, NULL), 0);
        profile_destroy(profile);
        analysed_finish(test);
        reported++;
    }
    assert_in_range(reported, 100, 2900);
    simulated_destroy(sim);
}

static void a_bad_name_is_mended_and_loses_no_profile(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");

    simulated_cpu(sim, simulated_process(sim, "app"), 0, "caf\xc3\xa9\x1b[2J\xff\n", 1);
    assert_string_equal(analyse(*state)->runs[0].functions[0].name, "caf\xc3\xa9?[2J??");
}

static void printable_text_is_valid_short_and_free_of_controls(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 2000; round++) {
        uint64_t seed = round;
        size_t most = draw(&seed, 40);
        char text[33] = "";
        json_t *valid;

        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = (char)(1 + draw(&seed, 255));
        text_make_printable(text, most);
        valid = json_string(text);
        assert_non_null(valid);
        json_decref(valid);
        assert_in_range(strlen(text), 0, most);
        for (const char *at = text; *at; at++)
            assert_true((unsigned char)*at >= ' ' && *at != '\x7f');
    }
}

static void only_plain_numbers_within_the_bound_are_numbers(void **state)
{
    static const char *const refused[] = {
        "", "-1", "+1", " 1", "1x", "0x1", "18446744073709551616"};
    uint64_t value = 0;

    (void)state;
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(text_to_number(refused[i], UINT64_MAX, &value));
    assert_false(text_to_number("101", 100, &value));
    assert_true(text_to_number("100", 100, &value));
    assert_int_equal(value, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(what_is_encoded_decodes_unchanged),
        ANALYSED_TEST(a_profile_that_is_cut_or_has_a_changed_byte_is_refused),
        ANALYSED_TEST(an_impossible_profile_is_refused_with_the_cause),
        ANALYSED_TEST(an_impossible_upload_is_refused_with_the_cause),
        ANALYSED_TEST(whatever_decodes_can_be_reported),
        ANALYSED_TEST(a_bad_name_is_mended_and_loses_no_profile),
        ANALYSED_TEST(printable_text_is_valid_short_and_free_of_controls),
        ANALYSED_TEST(only_plain_numbers_within_the_bound_are_numbers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
