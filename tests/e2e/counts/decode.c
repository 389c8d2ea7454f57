/* Holds the decoder of mode counts to objdump, whose lines it reads: ADDRESS: BYTES TEXT.
 * Prints those on which they differ, and then how many it knew and did not know. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sampler/counts/operation.h"

#define BYTES_MAX 32

/* objdump writes "call 1234 <name>", and "# 1234 <name>" after a relative operand. */
static uintptr_t target_in(const char *text)
{
    const char *end = strstr(text, " <");

    while (end && end > text && end[-1] != ' ')
        end--;
    return end ? strtoul(end, NULL, 16) : 0;
}

int main(void)
{
    long known = 0;
    long unknown = 0;
    char line[4096];

    while (fgets(line, sizeof line, stdin)) {
        uint8_t bytes[BYTES_MAX] = {0};
        struct reader code = {bytes, bytes + sizeof bytes, false};
        struct code_operation operation;
        char *at;
        uintptr_t address = strtoul(line, &at, 16);
        const char *text = strncmp(at, ":\t", 2) == 0 ? strchr(at + 2, '\t') : NULL;
        size_t length = 0;

        /* objdump joins fwait to the instruction that follows it. */
        if (!text || strstr(text, "(bad)") || strncmp(at, ":\t9b", 4) == 0)
            continue;
        for (at++; length < BYTES_MAX && at + strspn(at, " \t") < text; length++)
            bytes[length] = (uint8_t)strtoul(at, &at, 16);
        if (!operation_decode(code, address, &operation)) {
            unknown++;
            continue;
        }
        known++;
        if (operation.length != length || operation.target != target_in(text))
            printf("%s", line);
    }
    printf("%ld %ld\n", known, unknown);
    return 0;
}
