#include "analysis/compare/evidence.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/compare/traits.h"
#include "analysis/sections/workload/workload.h"
#include "common/base/argument_hash.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/site/answer.h"

/* Of the arguments that may have been outputs, so many are tried both ways. */
#define OUTPUTS_TRIED 10

static bool may_name_file(const char *argument)
{
    if (*argument == '-')
        return strchr(argument, '=') != NULL;
    return argument[strspn(argument, "0123456789.eE+-")] != '\0';
}

/* The fingerprint if no argument was an input. Each bit of `outputs` makes one an output. */
static uint64_t fingerprint_without_input(const char *command, const char *job_id, unsigned outputs)
{
    uint64_t hash = argument_hash_begin();
    char words[LIMIT_TEXT_BYTES + 1];
    char *rest = words;

    snprintf(words, sizeof words, "%s", command);
    strsep(&rest, " ");
    while (rest) {
        const char *argument = strsep(&rest, " ");
        enum argument_kind kind = ARGUMENT_WORD;

        if (may_name_file(argument)) {
            kind = outputs & 1 ? ARGUMENT_OUTPUT : ARGUMENT_WORD;
            outputs >>= 1;
        }
        hash = argument_hash_add(hash, argument, kind, 0, job_id);
    }
    return hash_number(hash, 0);
}

/* Code that follows -c has spaces of its own, so its arguments cannot be told from its words. */
static bool names_only_code(const char *command)
{
    char words[LIMIT_TEXT_BYTES + 1];
    char *rest = words;
    bool has_script = false;

    if (fnmatch("*python*([0-9.])?( -[A-Za-z]) -c *", command, FNM_EXTMATCH) == 0
        || strstr(command, " -c from multiprocessing."))
        return true;
    snprintf(words, sizeof words, "%s", command);
    strsep(&rest, " ");
    while (rest) {
        const char *argument = strsep(&rest, " ");

        if (argument_is_script(argument))
            has_script = true;
        else if (may_name_file(argument))
            return false;
    }
    return has_script;
}

/* Release 0.2.0 gave a bare fingerprint to runs with no input too. Theirs follows from the command.
 */
static bool fingerprint_has_input(uint64_t fingerprint, const char *command, long long job_id)
{
    char id[24] = "";

    if (job_id)
        snprintf(id, sizeof id, "%lld", job_id);
    for (unsigned outputs = 0; outputs < 1U << OUTPUTS_TRIED; outputs++) {
        if (fingerprint_without_input(command, id, outputs) == fingerprint)
            return false;
    }
    return !names_only_code(command);
}

bool evidence_of_same_work(const char *workload, const char *command, long long job_id)
{
    if (text_starts_with(workload, WORKLOAD_BY_TAG))
        return true;
    return !text_starts_with(workload, WORKLOAD_BY_FOLDER)
           && fingerprint_has_input(strtoull(workload, NULL, 16), command, job_id);
}

/* Another case may well run on other nodes, and pass through other libraries. */
static bool is_of_software(const json_t *difference, const char *library)
{
    if (answer_text_is(difference, "kind", "library"))
        return *answer_text(difference, "after")
               && (*answer_text(difference, "before")
                   || answer_text_is(difference, "name", library));
    return !answer_text_is(difference, "kind", TRAIT_NODES);
}

bool evidence_of_other_software(const json_t *differences, const char *library)
{
    const json_t *difference;
    size_t i;

    json_array_foreach(differences, i, difference) {
        if (is_of_software(difference, library))
            return true;
    }
    return false;
}
