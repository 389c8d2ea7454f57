#include "ingest/notify.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/files.h"
#include "ingest/log.h"

#define READY "READY=1"

/* The protocol of sd_notify(3) is one datagram, which is not worth linking libsystemd for. */
void notify_ready(void)
{
    const char *name = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = name ? strnlen(name, sizeof address.sun_path) : 0;
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    int fd;

    if (length == 0)
        return;
    memcpy(address.sun_path, name, length);
    /* That is a name in the abstract namespace. */
    if (name[0] == '@')
        address.sun_path[0] = '\0';
    fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, READY, strlen(READY), 0, (struct sockaddr *)&address, size) < 0)
        log_line("cannot tell systemd at %s that it is ready (%s)", name, strerror(errno));
    close_if_open(fd);
}
