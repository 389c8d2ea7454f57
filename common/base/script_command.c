#include "common/base/script_command.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/python_command.h"
#include "common/base/text.h"

/* The options of java whose value is the next word. */
#define JAVA_OPTIONS_WITH_VALUE                                                                    \
    "-cp|-classpath|--class-path|-p|--module-path|--upgrade-module-path|--add-modules|"            \
    "--add-opens|--add-exports|--add-reads|--patch-module|--limit-modules|--source|"               \
    "--enable-native-access"

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* Words of a command are joined by spaces, so one may be the rest of an option's value. A class is
 * known by its capital. A file of arguments may hold the class, and hide it from us. */
static const char *find_java_class(char *rest)
{
    const char *word;

    while ((word = strsep(&rest, " ")) && word[0] != '@') {
        if (text_is_one_of(word, "-jar|-m|--module"))
            return rest ? text_file_name(strsep(&rest, " ")) : NULL;
        if (text_is_one_of(word, JAVA_OPTIONS_WITH_VALUE))
            strsep(&rest, " ");
        else if (word[0] != '-' && matches("*.java", word))
            return text_file_name(word);
        else if (word[0] != '-')
            return !strchr(word, '/') && matches("?(*.)[A-Z]*([[:alnum:]_$])", word) ? word : NULL;
    }
    return NULL;
}

/* Rscript turns its script into --file. */
static const char *find_r_script(char *rest)
{
    const char *word;

    while ((word = strsep(&rest, " ")) && !text_is_one_of(word, "--args|-e")) {
        if (text_starts_with(word, "--file="))
            return text_file_name(word + strlen("--file="));
        if (strcmp(word, "-f") == 0 && rest)
            return text_file_name(strsep(&rest, " "));
    }
    return NULL;
}

/* The first word with a script's ending, unless code is given in the command. `loads` are the
 * options whose value is a file to run first. */
static const char *find_by_ending(char *rest, const char *pattern, const char *evaluates,
                                  const char *loads)
{
    const char *word;

    while ((word = strsep(&rest, " ")) && !matches(evaluates, word)) {
        if (text_is_one_of(word, loads))
            strsep(&rest, " ");
        else if (word[0] != '-' && matches(pattern, word))
            return text_file_name(word);
    }
    return NULL;
}

static const char *find_julia_script(char *rest)
{
    return find_by_ending(rest, "*.jl", "-@([eE]*|-eval*|-print*|m|-module*)", "-L|--load");
}

/* A script with no ending cannot be told from an option's value, unless it comes first. */
static const char *find_node_script(char *rest)
{
    if (rest && rest[0] != '-')
        return text_file_name(strsep(&rest, " "));
    return find_by_ending(rest, "*.?([cm])[jt]s", "-@(e|p|pe|-eval*|-print*)",
                          "-r|--require|--import|--loader");
}

/* The last word of a command that was cut may be half of one. */
static void drop_cut_word(char *command)
{
    char *last = strrchr(command, ' ');

    if (last && strlen(command) >= LIMIT_TEXT_BYTES - 1)
        *last = '\0';
}

const char *script_of_command(const char *program, const char *command,
                              char copy[LIMIT_TEXT_BYTES + 1])
{
    static const struct {
        const char *programs;
        const char *(*find)(char *rest);
    } runtimes[] = {
        {"java", find_java_class},
        {"R", find_r_script},
        {"julia", find_julia_script},
        {"node|nodejs", find_node_script},
    };
    const char *script = NULL;

    if (python_is_interpreter(program))
        return python_script(command, copy);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        if (!text_is_one_of(program, runtimes[i].programs))
            continue;
        snprintf(copy, LIMIT_TEXT_BYTES + 1, "%s", command);
        drop_cut_word(copy);
        strsep(&copy, " ");
        script = runtimes[i].find(copy);
        break;
    }
    return script && *script ? script : NULL;
}
