#include "cli/trace/read.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/trace/blocks.h"
#include "common/base/files.h"
#include "common/format/message.h"

#define READ_WHAT_IS_THERE "`siteprof export` of the trace's folder itself takes what is there"

enum outcome {
    READ_FAILED = -1,
    READ_END,
    READ_CUT_SHORT,
    READ_WHOLE,
};

static enum outcome read_exactly(FILE *file, void *bytes, size_t size, struct error *err)
{
    size_t got = fread(bytes, 1, size, file);

    if (ferror(file))
        return error_set(err, "%s", strerror(errno));
    if (got == size)
        return READ_WHOLE;
    return got == 0 ? READ_END : READ_CUT_SHORT;
}

static enum outcome read_block(FILE *file, struct block_reader *reader, struct error *err)
{
    uint8_t framing[TRACE_FRAMING_BYTES];
    enum outcome outcome = read_exactly(file, framing, sizeof framing, err);
    TraceBlock *block = NULL;
    size_t size;
    char *frame;

    if (outcome != READ_WHOLE)
        return outcome;
    size = trace_framed_size(framing);
    if (size == 0)
        return error_set(err, "it is damaged: a block has no valid size");
    frame = malloc(size);
    outcome = frame ? read_exactly(file, frame, size, err) : error_set(err, TRACE_NO_MEMORY);
    if (outcome == READ_WHOLE
        && (!(block = trace_block_decode(frame, size, err)) || blocks_add(reader, block, err) < 0))
        outcome = READ_FAILED;
    message_destroy(block);
    free(frame);
    return outcome == READ_END ? READ_CUT_SHORT : outcome;
}

static int read_part(FILE *file, struct block_reader *reader, struct error *err)
{
    char magic[TRACE_MAGIC_BYTES];
    enum outcome outcome = read_exactly(file, magic, sizeof magic, err);

    if (outcome == READ_WHOLE && memcmp(magic, TRACE_MAGIC, sizeof magic) != 0)
        return error_set(err, "it is damaged, or no trace that this siteprof reads");
    while (outcome == READ_WHOLE)
        outcome = read_block(file, reader, err);
    reader->trace->files_cut_short += outcome == READ_CUT_SHORT;
    return outcome == READ_FAILED ? -1 : blocks_end_file(reader, err);
}

/* Anything but a plain file could keep us waiting. The folder may be another user's, whose links
 * must not choose what staff or root open. */
static FILE *open_part(const char *path, uint64_t *bytes)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    FILE *file = NULL;

    if (fd < 0)
        return NULL;
    errno = EINVAL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (file = fdopen(fd, "r")))
        *bytes += (uint64_t)status.st_size;
    else
        close(fd);
    return file;
}

static int read_parts(struct block_reader *reader, struct error *err)
{
    const struct trace_source *source = reader->source;
    char name[NAME_MAX + 1];
    char path[2 * PATH_MAX];
    uint64_t bytes = 0;

    for (uint32_t part = 0; part < TRACE_PARTS_MAX; part++) {
        FILE *file;
        int result;

        snprintf(path, sizeof path, "%s/%s", source->folder,
                 trace_file_name(name, source->id, part));
        file = open_part(path, &bytes);
        if (!file && errno == ENOENT && part > 0)
            break;
        if (!file && errno == ENOENT)
            return error_set(err, "%s is missing: it was removed, or is on a node's own disk. %s",
                             path, READ_WHAT_IS_THERE);
        if (!file && errno == ELOOP)
            return error_set(err, "%s is a symbolic link, which is not followed", path);
        if (!file)
            return error_set(err, "cannot read %s (%s)", path, strerror(errno));
        result = read_part(file, reader, err);
        fclose(file);
        if (result < 0)
            return error_set(err, "cannot read %s: %s", path, err->text);
    }
    if (bytes < source->least_bytes)
        return error_set(err, "%s/%s is cut short: %" PRIu64 " of %" PRIu64 " bytes are there. %s",
                         source->folder, trace_file_name(name, source->id, 0), bytes,
                         source->least_bytes, READ_WHAT_IS_THERE);
    return 0;
}

int trace_read(struct trace *trace, const struct trace_source *source, struct error *err)
{
    struct block_reader reader = {.trace = trace, .source = source};
    int result = read_parts(&reader, err);

    blocks_release(&reader);
    return result;
}
