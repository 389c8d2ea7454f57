/* What must hold across the table of sections. */
#include "analysis/core/section.h"
#include "tests/support/analysed.h"

static void assert_apart(const ProtobufCMessageDescriptor *one,
                         const ProtobufCMessageDescriptor *other)
{
    for (unsigned i = 0; i < one->n_fields; i++) {
        if (protobuf_c_message_descriptor_get_field(other, one->fields[i].id))
            fail_msg("%s and %s both have field %u", one->name, other->name, one->fields[i].id);
    }
}

/* One would read the other's figures as its own, in every stored upload. */
static void no_two_messages_of_a_process_share_a_field_number(void **state)
{
    size_t extensions = 0;

    (void)state;
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (!sections[id]->extension)
            continue;
        extensions++;
        assert_apart(sections[id]->extension, &profile_process__descriptor);
        for (enum section_id earlier = 0; earlier < id; earlier++) {
            if (sections[earlier]->extension)
                assert_apart(sections[id]->extension, sections[earlier]->extension);
        }
    }
    assert_true(extensions > 0);
}

static void every_table_has_a_flag_and_a_position_of_its_own(void **state)
{
    (void)state;
    assert_non_null(report_table_at(1));
    for (size_t i = 1; report_table_at(i); i++) {
        assert_true(report_table_at(i - 1)->position < report_table_at(i)->position);
        for (size_t k = 0; k < i; k++)
            assert_string_not_equal(report_table_at(i)->flag, report_table_at(k)->flag);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_messages_of_a_process_share_a_field_number),
        cmocka_unit_test(every_table_has_a_flag_and_a_position_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
