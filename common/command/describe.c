#include "common/command/describe.h"

#include <string.h>

#include "common/command/completion.h"
#include "common/command/manual.h"
#include "common/command/program.h"

int describe_if_asked(const struct command_table *table, int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "--complete") == 0) {
        completion_print(table, argv + 2, argc - 2);
    } else if (argc > 2 && strcmp(argv[1], "--man-page") == 0) {
        const struct command *command = argc > 3 ? command_find(table, argv[3]) : table->overview;

        if (!command)
            return program_fail(table->program, "unknown command '%s'", argv[3]);
        manual_print(table, command, argv[2]);
    } else {
        return KEEP_GOING;
    }
    return program_finish_output(table->program);
}
