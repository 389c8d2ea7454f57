#include "sampler/collector/jit/perf_map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/bounds.h"

#define CHUNK_BYTES (64 * KIB)
#define LINE_BYTES_MAX (2 * LIMIT_TEXT_BYTES) /* the rest of a longer one is passed over */

static bool read_number(char **at, uint64_t *number)
{
    if (!isxdigit((unsigned char)**at))
        return false;
    *number = strtoull(*at, at, 16);
    if (**at != ' ')
        return false;
    ++*at;
    return true;
}

static void add_line(struct code_file *file, const struct perf_map_reading *reading, char *line)
{
    struct code_name name;
    struct code *code;
    uint64_t start;
    uint64_t size;

    if (!read_number(&line, &start) || !read_number(&line, &size))
        return;
    if (!*line) {
        code_map_remove(&file->code, (struct address_range){start, start + size});
        return;
    }
    if (reading->of_java)
        code_name_of_java_line(&name, line);
    else
        code_name_of_symbol(&name, line, "");
    code = code_map_add(&file->code, (struct address_range){start, start + size}, &name);
    if (code && reading->read_mark)
        code->mark = reading->read_mark(reading->context, start);
}

/* Returns how many bytes of whole lines there were. */
static size_t add_lines(struct code_file *file, const struct perf_map_reading *reading, char *chunk,
                        size_t size)
{
    char *line = chunk;
    char *end;

    while ((end = memchr(line, '\n', size - (size_t)(line - chunk)))) {
        line[lesser((size_t)(end - line), LINE_BYTES_MAX)] = '\0';
        add_line(file, reading, line);
        line = end + 1;
    }
    return (size_t)(line - chunk);
}

void perf_map_read(struct code_file *file, const struct perf_map_reading *reading)
{
    static char chunk[CHUNK_BYTES];
    uint64_t end = code_file_catch_up(file);

    while (file->offset < end) {
        ssize_t size =
            pread(file->fd, chunk, lesser(end - file->offset, sizeof chunk), (off_t)file->offset);
        size_t used = size > 0 ? add_lines(file, reading, chunk, (size_t)size) : 0;

        if (used == 0 && size == sizeof chunk)
            code_file_refuse(file);
        if (used == 0)
            return;
        file->offset += used;
    }
}
