/* Every process pays for each mapping of the library and for each page that it writes to. */

/* The first thread's signal stack grows towards the code, which serves as its guard. */
SECTIONS
{
    .first_stack : { HIDDEN(variables_start = .); *(.first_stack) }
}
INSERT BEFORE .tdata;

/* Zeroed variables are in the file, where they need no mapping of their own. All that a brief process
 * writes is on one page: the loader's tables, the small variables and the start of its thread's record. */
SECTIONS
{
    .variables : { *(SORT_BY_ALIGNMENT(.data*)) *(SORT_BY_ALIGNMENT(.bss*)) *(COMMON) *(.first_thread) *(.lbss) }
}
INSERT AFTER .got.plt;
