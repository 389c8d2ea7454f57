/* Preloaded into the sandbox's Slurm daemons, to keep them on loopback.
 *
 * Slurm listens either on every address or on that of the host's name. Where that name is not
 * 127.0.0.1, the sandbox lets it ask for every address, and this gives it loopback instead. */
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    const struct sockaddr *address = addr.__sockaddr__;
    struct sockaddr_in narrowed;

    if (address && len >= sizeof narrowed && address->sa_family == AF_INET) {
        memcpy(&narrowed, address, sizeof narrowed);
        if (narrowed.sin_addr.s_addr == htonl(INADDR_ANY))
            narrowed.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return (int)syscall(SYS_bind, fd, &narrowed, sizeof narrowed);
    }
    return (int)syscall(SYS_bind, fd, address, len);
}
