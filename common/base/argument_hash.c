#include "common/base/argument_hash.h"

#include <fnmatch.h>

#include "common/base/hash.h"
#include "common/base/limits.h"
#include "common/base/text.h"

/* Folders differ between users, and the job's id between jobs. */
static uint64_t hash_word(uint64_t hash, const char *word, const char *job_id)
{
    char normal[LIMIT_TEXT_BYTES];
    size_t id_length = strlen(job_id);
    const char *rest = word;
    size_t length = 0;

    if ((*word == '/' || *word == '.') && !strchr(word, ' ') && *text_file_name(word))
        rest = text_file_name(word);
    while (*rest && length < sizeof normal) {
        size_t digits = strspn(rest, "0123456789");

        /* A number alone may be a parameter that only happens to equal the id. */
        if (digits > 0 && digits == id_length && strncmp(rest, job_id, digits) == 0
            && strpbrk(word, "._-/") && strspn(word, "0123456789.eE+-") < strlen(word)) {
            rest += digits;
            continue;
        }
        for (size_t left = digits ? digits : 1; left > 0 && length < sizeof normal; left--)
            normal[length++] = *rest++;
    }
    return hash_text(hash_bytes(hash, normal, length), rest);
}

uint64_t argument_hash_begin(void)
{
    return hash_number(0, 0);
}

uint64_t argument_hash_add(uint64_t hash, const char *argument, enum argument_kind kind,
                           uint64_t content, const char *job_id)
{
    const char *equals = strchr(argument, '=');
    const char *value = equals ? equals + 1 : argument;

    hash = hash_number(hash_bytes(hash, argument, (size_t)(value - argument)), kind);
    if (kind == ARGUMENT_INPUT)
        return hash_number(hash, content);
    return kind == ARGUMENT_WORD ? hash_word(hash, value, job_id) : hash;
}

bool argument_is_script(const char *name)
{
    return fnmatch("*.@(py|pyc|pyz|[Rr]|jl|m|pl|rb|js|mjs|lua|tcl|sh|jar)", name, FNM_EXTMATCH)
           == 0;
}
