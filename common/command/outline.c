#include "common/command/outline.h"

#include <string.h>

/* Gives each line of `text`, after `lead`. An indented one gets blanks in its place. */
static void walk_lines(const char *lead, const char *text, struct outline_style *style)
{
    do {
        int length = (int)strcspn(text, "\n");
        char line[OUTLINE_LINE_BYTES];

        if (*text == ' ' && *lead)
            snprintf(line, sizeof line, "%*s%.*s", (int)strlen(lead), "", length, text);
        else
            snprintf(line, sizeof line, "%s%s%.*s", lead, *lead && length ? " " : "", length, text);
        style->line(style, line);
        text += length;
    } while (*text++);
}

static void walk_text(enum outline_part part, const char *lead, const char *text,
                      struct outline_style *style)
{
    if (!text)
        return;
    style->begin(style, part, NULL);
    walk_lines(lead, text, style);
}

static void walk_words(const struct command_table *table, const struct command *command,
                       struct outline_style *style)
{
    for (size_t i = 0; command_word_at(table, command, i).name; i++) {
        struct command_word word = command_word_at(table, command, i);

        if (i == 0)
            style->begin(style, OUTLINE_ROWS, command->words_heading);
        style->row(style, word.name, word.help);
    }
}

static void walk_option_row(const struct command_option *option, const char *value,
                            const char *meaning, struct outline_style *style)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    const char *lead = option->letter ? letter : "";
    char term[OUTLINE_LINE_BYTES];

    if (!value)
        snprintf(term, sizeof term, "%s--%s", lead, option->name);
    else if (option->value_is_optional)
        snprintf(term, sizeof term, "%s--%s[=%s]", lead, option->name, value);
    else
        snprintf(term, sizeof term, "%s--%s %s", lead, option->name, value);
    style->row(style, term, meaning);
}

static void walk_option(const struct command_option *option, struct outline_style *style)
{
    if (option->help)
        walk_option_row(option, option->value, option->help, style);
    for (size_t i = 0; option->choice_at && option->choice_at(i).name; i++)
        walk_option_row(option, option->choice_at(i).name, option->choice_at(i).help, style);
}

/* A group without a heading joins the one before it. */
static void walk_options(const struct command *command, struct outline_style *style)
{
    bool begun = false;

    for (size_t k = 0; k < COMMAND_MAX_GROUPS; k++) {
        const struct option_group *group = &command->groups[k];

        for (size_t i = 0; option_group_at(group, i).name; i++) {
            struct command_option option = option_group_at(group, i);

            if (!begun || (i == 0 && group->heading))
                style->begin(style, OUTLINE_ROWS, group->heading);
            begun = true;
            walk_option(&option, style);
        }
    }
}

void outline_walk(const struct command_table *table, const struct command *command,
                  struct outline_style *style)
{
    const char *program = table->program;
    char text[OUTLINE_LINE_BYTES];

    snprintf(text, sizeof text, "%s%s%s", program, *command->name ? " " : "", command->name);
    walk_text(OUTLINE_USAGE, text, command->usage ? command->usage : "", style);
    walk_text(OUTLINE_TEXT, "", command->about, style);
    if (!command->words_heading)
        walk_words(table, command, style);
    walk_options(command, style);
    if (command->words_heading)
        walk_words(table, command, style);
    walk_text(OUTLINE_EXAMPLES, "", command->examples, style);
    if (command == table->overview) {
        snprintf(text, sizeof text,
                 "`%s COMMAND --help` tells more, and `%s --version` the release.", program,
                 program);
        walk_text(OUTLINE_TEXT, "", text, style);
    }
}
