/* Small jobs on text that came from people or from their programs. */
#ifndef SITEPROF_COMMON_BASE_TEXT_H
#define SITEPROF_COMMON_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Cuts to `max_bytes` and puts '?' for each byte of invalid UTF-8, of a control character or of a
 * mark that reorders text. The result is safe for JSON, SQL text and terminals. */
void text_make_printable(char *text, size_t max_bytes);

/* Accepts decimal digits alone, with a value of at most `max`. */
bool text_to_number(const char *text, uint64_t max, uint64_t *value);

bool text_starts_with(const char *text, const char *prefix);

/* `choices` reads like "day|week|month". */
bool text_is_one_of(const char *text, const char *choices);

/* What follows the last slash. */
const char *text_file_name(const char *path);

#endif
