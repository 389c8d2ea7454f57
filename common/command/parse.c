#include "common/command/parse.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/command/help.h"
#include "common/command/program.h"

#define MAX_OPTIONS 96

/* What getopt_long() returns for long options, clear of every letter. */
#define LONG_HELP 256
#define FIRST_LONG_OPTION 257

struct getopt_tables {
    struct option options[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + sizeof "+:h"];
};

int option_take_flag(const struct given_option *given)
{
    *(bool *)given->into = true;
    return KEEP_GOING;
}

int option_take_text(const struct given_option *given)
{
    *(const char **)given->into = given->value;
    return KEEP_GOING;
}

int option_take_positive(const struct given_option *given)
{
    uint64_t number;

    if (!text_to_number(given->value, UINT32_MAX, &number) || number == 0)
        return command_refuse(given->line, "--%s takes a number from 1, not '%s'",
                              given->option->name, given->value);
    *(uint32_t *)given->into = (uint32_t)number;
    return KEEP_GOING;
}

int command_refuse(const struct command_line *line, const char *format, ...)
{
    const char *program = line->table->program;
    const char *name = line->command->name;
    struct error cause;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    if (line->table->refuses_with_help) {
        program_fail(program, "%s", cause.text);
        help_print(line->table, line->command, stderr);
    } else {
        program_fail(program, "%s; see `%s %s%s--help`", cause.text, program, name,
                     *name ? " " : "");
    }
    return EXIT_USAGE;
}

int command_show_help(const struct command_line *line)
{
    help_print(line->table, line->command, stdout);
    return program_finish_output(line->table->program);
}

static int has_argument(const struct command_option *option)
{
    if (!option->value)
        return no_argument;
    return option->value_is_optional ? optional_argument : required_argument;
}

/* `in_order` stops it at the first operand, and so keeps it from moving the arguments. */
static void start_getopt(struct getopt_tables *tables, const struct command *command, bool in_order)
{
    size_t count = command_count_options(command);
    char *letter;

    *tables = (struct getopt_tables){.options = {{"help", no_argument, NULL, LONG_HELP}}};
    letter = stpcpy(tables->letters, in_order ? "+:h" : ":h");
    for (size_t i = 0; i < count && i < MAX_OPTIONS; i++) {
        struct command_option option = command_option_at(command, i);

        tables->options[i + 1] =
            (struct option){option.name, has_argument(&option), NULL, FIRST_LONG_OPTION + (int)i};
        if (option.letter)
            *letter++ = option.letter;
        if (option.letter && option.value)
            *letter++ = ':';
    }
    optind = 0;
}

static int next_option(const struct getopt_tables *tables, const struct command_line *line)
{
    return getopt_long(line->argc, line->argv, tables->letters, tables->options, NULL);
}

static struct command_option option_of(const struct command *command, int found)
{
    size_t index = 0;

    if (found >= FIRST_LONG_OPTION)
        return command_option_at(command, (size_t)(found - FIRST_LONG_OPTION));
    while (command_option_at(command, index).letter != found)
        index++;
    return command_option_at(command, index);
}

static int take_option(const struct command_line *line, int found, char *request)
{
    const char *word = line->argv[optind - 1];
    struct command_option option;

    if (found == 'h' || found == LONG_HELP)
        return command_show_help(line);
    if (found == ':')
        return command_refuse(line, "%s needs a value", word);
    if (found == '?' && optopt != 0 && optopt < LONG_HELP)
        return command_refuse(line, "unknown option -%c", optopt);
    if (found == '?')
        return command_refuse(line, "unknown option %s", word);
    option = option_of(line->command, found);
    return option.take(&(struct given_option){line, &option, optarg, request + option.field});
}

int command_parse(struct command_line *line, void *request)
{
    struct getopt_tables tables;
    int status = KEEP_GOING;

    start_getopt(&tables, line->command, line->command->ends_in_command);
    while (status == KEEP_GOING) {
        int found = next_option(&tables, line);

        if (found == -1)
            break;
        status = take_option(line, found, request);
    }
    line->operands = line->argv + optind;
    line->operand_count = line->argc - optind;
    return status;
}

int command_parse_options_alone(struct command_line *line, void *request)
{
    int status = command_parse(line, request);

    if (status == KEEP_GOING && line->operand_count > 0)
        return command_refuse(line, "unexpected argument '%s'", line->operands[0]);
    return status;
}

const char *command_first_operand(const struct command_line *line)
{
    struct getopt_tables tables;

    start_getopt(&tables, line->command, true);
    while (next_option(&tables, line) != -1)
        continue;
    return optind < line->argc ? line->argv[optind] : NULL;
}
