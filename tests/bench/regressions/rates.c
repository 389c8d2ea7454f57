/* Prints the detector's error rates on simulated series, beside their goals: rates [SERIES] */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/histories.h"

#define NOISE 0.03
#define SHIFT 0.1
#define HIGH_NOISE 0.1

static void print_rates(const char *title, unsigned first_seed, unsigned series)
{
    struct rates shifted = history_rates(first_seed, series, NOISE, SHIFT);

    printf("%s, %u series of each kind\n", title, series);
    printf("  10%% shifts found within 5 runs    %5.1f%%   goal: 95%% or more\n",
           100 * shifted.found);
    printf("    with the right function         %5.1f%%\n", 100 * shifted.blamed);
    printf("    with the shift in the interval  %5.1f%%\n", 100 * shifted.covered);
    printf("  steady series ever flagged        %5.1f%%   goal: 1%% or less\n",
           100 * history_rates(first_seed, series, NOISE, 0).flagged);
    printf("    with 10%% noise, of a fifth      %5.1f%%\n",
           100 * history_rates(first_seed, series / 5 + 1, HIGH_NOISE, 0).flagged);
}

int main(int argc, char **argv)
{
    unsigned series = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 5000;

    print_rates("Seeds for tuning", TUNING_SEEDS, series / 2);
    print_rates("Seeds for reporting", REPORTING_SEEDS, series);
    return 0;
}
