#include "common/site/checkup.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum verdict diagnose(struct diagnosis *diagnosis, enum verdict verdict, const char *format, ...)
{
    struct error found;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(found.text, sizeof found.text, format, arguments);
    va_end(arguments);
    diagnosis->found = found;
    return verdict;
}

static void print_line(const char *verdict, const char *name, const char *lead, char *text)
{
    text[strcspn(text, "\n")] = '\0';
    text_make_printable(text, strlen(text));
    printf("%-4s  %-8s  %s%s\n", verdict, name, lead, text);
    fflush(stdout);
}

/* Returns whether it failed. */
static bool print_diagnosis(const char *name, enum verdict verdict, struct diagnosis *diagnosis)
{
    static const char *const words[] = {[VERDICT_OK] = "ok",
                                        [VERDICT_SKIPPED] = "skip",
                                        [VERDICT_WARNING] = "warn",
                                        [VERDICT_FAILED] = "FAIL"};

    print_line(words[verdict], name, "", diagnosis->found.text);
    if (verdict >= VERDICT_WARNING)
        print_line("", "", "Cure: ", diagnosis->cure.text);
    return verdict == VERDICT_FAILED;
}

/* "ada bob" is one name, and so matches neither. It is no error, as a name may hold a space. */
static enum verdict diagnose_lists(struct diagnosis *diagnosis)
{
    const struct config *config = diagnosis->config;
    const struct {
        const char *key;
        const char *items;
    } lists[] = {
        {"default_partitions", config->default_partitions},
        {"exclude_partitions", config->exclude_partitions},
        {"exclude_users", config->exclude_users},
        {"exclude", config->exclude},
        {"staff", config->staff},
        {"upload_users", config->upload_users},
        {"proxy_users", config->proxy_users},
    };

    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (strpbrk(lists[i].items, " \t;")) {
            error_set(&diagnosis->cure, "put commas between its items in %s", config->path);
            return diagnose(diagnosis, VERDICT_WARNING, "%s has a name with a space or ';': %s",
                            lists[i].key, lists[i].items);
        }
    }
    return diagnose(diagnosis, VERDICT_OK, "%s", config->path);
}

static enum verdict check_config(struct diagnosis *diagnosis)
{
    const struct config *config = diagnosis->config;

    if (!config) {
        error_set(&diagnosis->cure, "write or mend that file, readable by every user; "
                                    "`man siteprof.conf` describes it");
        return VERDICT_FAILED;
    }
    if (*config->cluster && *config->url)
        return diagnose_lists(diagnosis);
    error_set(&diagnosis->cure, "set both cluster and url under [site]");
    return diagnose(diagnosis, VERDICT_FAILED, "%s names no %s", config->path,
                    *config->cluster ? "server" : "cluster");
}

static bool is_chosen(const struct checkup *checkup, const char *name)
{
    for (char *const *chosen = checkup->chosen; *chosen; chosen++) {
        if (strcmp(*chosen, name) == 0)
            return true;
    }
    return !checkup->chosen[0];
}

struct command_word checkup_word_at(const struct check *checks, size_t index)
{
    if (index == 0)
        return (struct command_word){
            "config", "the config file can be read, and names a cluster and a server"};
    return (struct command_word){checks[index - 1].name, checks[index - 1].help};
}

const char *checkup_find_unknown(const struct checkup *checkup)
{
    for (char *const *chosen = checkup->chosen; *chosen; chosen++) {
        const struct check *check = checkup->checks;

        while (check->name && strcmp(check->name, *chosen) != 0)
            check++;
        if (!check->name && strcmp(*chosen, "config") != 0)
            return *chosen;
    }
    return NULL;
}

static int run_checks(const struct checkup *checkup, const struct config *config)
{
    int failures = 0;

    for (const struct check *check = checkup->checks; check->name; check++) {
        struct diagnosis diagnosis = {.config = config, .node = checkup->node};

        if (is_chosen(checkup, check->name))
            failures += print_diagnosis(check->name, check->run(&diagnosis), &diagnosis);
    }
    return failures;
}

int checkup_run(const struct checkup *checkup)
{
    struct diagnosis diagnosis = {0};
    struct config *config = config_load(checkup->config_path, &diagnosis.found);
    int failures;

    diagnosis.config = config;
    failures = print_diagnosis("config", check_config(&diagnosis), &diagnosis);
    if (failures == 0)
        failures = run_checks(checkup, config);
    config_destroy(config);
    return failures;
}
