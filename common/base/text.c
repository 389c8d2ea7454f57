#include "common/base/text.h"

#include <string.h>

/* Returns the character's length in bytes, or 0 if it is not valid UTF-8. */
static size_t decode_character(const unsigned char *bytes, uint32_t *code)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    if (*code < least_code[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

    return !control && !reorders;
}

void text_make_printable(char *text, size_t max_bytes)
{
    size_t at = 0;

    while (text[at]) {
        uint32_t code;
        size_t length = decode_character((unsigned char *)text + at, &code);

        if (length == 0 || !is_printable(code)) {
            text[at] = '?';
            length = 1;
        }
        if (at + length > max_bytes) {
            text[at] = '\0';
            return;
        }
        at += length;
    }
}

bool text_to_number(const char *text, uint64_t max, uint64_t *value)
{
    uint64_t sum = 0;

    if (!text || !*text)
        return false;
    for (; *text; text++) {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(sum, 10, &sum)
            || __builtin_add_overflow(sum, *text - '0', &sum) || sum > max)
            return false;
    }
    *value = sum;
    return true;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool text_is_one_of(const char *text, const char *choices)
{
    while (*choices) {
        size_t length = strcspn(choices, "|");

        if (strlen(text) == length && strncmp(text, choices, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}
