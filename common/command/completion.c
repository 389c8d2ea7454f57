#include "common/command/completion.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

/* What the earlier words have settled. */
struct typed_line {
    const struct command *command;
    struct command_option awaiting; /* the option whose value comes next, if it has a name */
    bool has_word;                  /* the command has got one of its own words */
    bool is_foreign;                /* the rest is not the command's to read */
};

static void offer(const char *lead, const char *word, size_t length, const char *typed)
{
    char whole[256];

    snprintf(whole, sizeof whole, "%s%.*s", lead, (int)length, word);
    if (text_starts_with(whole, typed))
        puts(whole);
}

static void offer_options(const struct command *command, const char *typed)
{
    for (size_t i = 0; i < command_count_options(command); i++) {
        struct command_option option = command_option_at(command, i);

        if (option.help || option.choice_at)
            offer("--", option.name, strlen(option.name), typed);
    }
    offer("--help", "", 0, typed);
    offer("--version", "", 0, typed);
}

static void offer_values(const struct command_option *option, const char *typed)
{
    const char *choice = option->value;

    for (size_t i = 0; option->choice_at && option->choice_at(i).name; i++)
        offer(option->choice_at(i).name, "", 0, typed);
    if (!strchr(choice, '|'))
        return;
    do {
        size_t length = strcspn(choice, "|");

        offer("", choice, length, typed);
        choice += length;
    } while (*choice++);
}

static void offer_words(const struct command_table *table, const struct command *command,
                        const char *typed)
{
    for (size_t i = 0; command_word_at(table, command, i).name; i++)
        offer(command_word_at(table, command, i).name, "", 0, typed);
}

static struct command_option find_option_with_value(const struct command *command, const char *word)
{
    for (size_t i = 0; i < command_count_options(command); i++) {
        struct command_option option = command_option_at(command, i);
        bool by_name = word[1] == '-' && strcmp(word + 2, option.name) == 0;
        bool by_letter = option.letter && word[1] == option.letter && !word[2];

        if (option.value && !option.value_is_optional && (by_name || by_letter))
            return option;
    }
    return (struct command_option){0};
}

/* Bash gives --by=day as three words. */
static void read_word(const struct command_table *table, struct typed_line *line, const char *word)
{
    if (strcmp(word, "=") == 0)
        return;
    if (line->awaiting.name) {
        line->awaiting = (struct command_option){0};
    } else if (strcmp(word, "--") == 0) {
        line->is_foreign = true;
    } else if (word[0] == '-') {
        line->awaiting = find_option_with_value(line->command, word);
    } else if (line->command == table->overview && command_find(table, word)) {
        line->command = command_find(table, word);
    } else {
        line->has_word = true;
        line->is_foreign = line->command->ends_in_command;
    }
}

void completion_print(const struct command_table *table, char *const *words, int count)
{
    struct typed_line line = {.command = table->overview};
    const char *typed = words[count - 1];

    for (int i = 0; i < count - 1 && !line.is_foreign; i++)
        read_word(table, &line, words[i]);
    if (line.is_foreign)
        return;
    if (line.awaiting.name)
        offer_values(&line.awaiting, typed);
    else if (typed[0] == '-')
        offer_options(line.command, typed);
    else if (!line.has_word || line.command->words_heading)
        offer_words(table, line.command, typed);
}
