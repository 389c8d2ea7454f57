/* The packing of a process's function times. */
#include <stdlib.h>

#include "analysis/core/function_times.h"
#include "tests/support/analysed.h"

#define FUNCTIONS 5000

/* Half of them lie around the number from which a function takes three codes. */
static uint32_t draw_function(unsigned *seed)
{
    uint32_t number = (uint32_t)rand_r(seed);

    return rand_r(seed) % 2 ? FUNCTION_CODE_FAR - 3 + number % 6 : number >> rand_r(seed) % 31;
}

static void times_are_read_as_they_were_written(void **state)
{
    static uint32_t functions[FUNCTIONS];
    static uint16_t codes[3 * FUNCTIONS];
    static float seconds[2 * FUNCTIONS];
    struct function_times times = {codes, seconds, FUNCTIONS};
    uint16_t *code = codes;
    float *next = seconds;
    unsigned seed = 1;
    uint32_t count = 0;

    (void)state;
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        bool has_callees = i % 3 == 0;
        const uint16_t *before = code;

        functions[i] = draw_function(&seed);
        code = function_code_write(code, functions[i], has_callees);
        assert_int_equal(code - before, function_code_count(functions[i]));
        *next++ = (float)i;
        if (has_callees)
            *next++ = (float)(i + 1);
    }
    for_each_function_time(time, &times) {
        assert_int_equal(time.function, functions[count]);
        assert_int_equal(time.self_s, count);
        assert_int_equal(time.total_s, count + (count % 3 == 0));
        count++;
    }
    assert_int_equal(count, FUNCTIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_are_read_as_they_were_written)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
