#include "ingest/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/progress.h"
#include "common/base/text.h"

#define QUIET_MS 600000

void log_line(const char *format, ...)
{
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    line[strcspn(line, "\n")] = '\0';
    text_make_printable(line, sizeof line);
    progress_hide();
    fprintf(stderr, "siteprofd: %s\n", line);
}

void log_unless_repeated(struct log_memory *memory, const struct error *err)
{
    if (strcmp(memory->last.text, err->text) == 0 && deadline_left_ms(memory->quiet_until) > 0)
        return;
    log_line("%s", err->text);
    *memory = (struct log_memory){*err, deadline_in(QUIET_MS)};
}
