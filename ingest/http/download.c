#include "ingest/http/download.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/limits.h"

#define HELD_MAX_BYTES (128 * MIB) /* or one file, of any size */
#define SMALL_BYTES (64 * KIB)     /* such a file is sent in any case */
#define BLOCK_BYTES (64 * KIB)

struct download {
    int fd;
    uint64_t size;
};

static _Atomic uint64_t held_bytes;

static ssize_t read_block(void *context, uint64_t position, char *block, size_t room)
{
    const struct download *download = context;
    ssize_t size = pread(download->fd, block, room, (off_t)position);

    return size > 0 ? size : (ssize_t)MHD_CONTENT_READER_END_WITH_ERROR;
}

static void download_destroy(void *context)
{
    struct download *download = context;

    held_bytes -= download->size;
    close_if_open(download->fd);
    free(download);
}

int download_answer(struct request *request, int fd)
{
    struct download *download = malloc(sizeof *download);
    struct MHD_Response *response = NULL;
    uint64_t others_bytes;
    bool fits;

    if (!download)
        return request_fail(request, &(struct error){"out of memory for a download"});
    *download = (struct download){fcntl(fd, F_DUPFD_CLOEXEC, 0), (uint64_t)lseek(fd, 0, SEEK_END)};
    others_bytes = atomic_fetch_add(&held_bytes, download->size);
    fits = others_bytes == 0 || download->size <= SMALL_BYTES
           || others_bytes + download->size <= HELD_MAX_BYTES;
    if (fits && download->fd >= 0)
        response = MHD_create_response_from_callback(download->size, BLOCK_BYTES, read_block,
                                                     download, download_destroy);
    if (response)
        return request_answer(request, MHD_HTTP_OK, response, "application/octet-stream");
    download_destroy(download);
    return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                          "siteprofd is busy with other downloads: try again later");
}
