#include "common/command/command.h"

#include <string.h>

const struct command *command_find(const struct command_table *table, const char *name)
{
    for (size_t i = 0; table->command_at(i); i++) {
        if (strcmp(table->command_at(i)->name, name) == 0)
            return table->command_at(i);
    }
    return NULL;
}

struct command_word command_word_at(const struct command_table *table,
                                    const struct command *command, size_t index)
{
    const struct command *listed = command == table->overview ? table->command_at(index) : NULL;

    if (listed)
        return (struct command_word){listed->name, listed->summary};
    return command->word_at ? command->word_at(index) : (struct command_word){0};
}

struct command_option option_group_at(const struct option_group *group, size_t index)
{
    if (group->option_at)
        return group->option_at(index);
    return group->options ? group->options[index] : (struct command_option){0};
}

static size_t count_in_group(const struct option_group *group)
{
    size_t count = 0;

    while (option_group_at(group, count).name)
        count++;
    return count;
}

struct command_option command_option_at(const struct command *command, size_t index)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++) {
        const struct option_group *group = &command->groups[i];
        size_t count = count_in_group(group);

        if (index < count) {
            struct command_option option = option_group_at(group, index);

            option.field += group->field;
            return option;
        }
        index -= count;
    }
    return (struct command_option){0};
}

size_t command_count_options(const struct command *command)
{
    size_t count = 0;

    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++)
        count += count_in_group(&command->groups[i]);
    return count;
}
