/* Stands for another preloaded tool, such as Darshan. Each process that sent a message or wrote to
 * a stream appends its counts to the file $OTHER_WRAPPER_LOG. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

typedef unsigned long word;

int PMPI_Send(word buffer, word count, word type, word peer, word tag, word comm);

static int sends, barriers, pwrites, fwrites, fprintfs;

/* As the standard has a tool do it. */
int MPI_Send(word buffer, word count, word type, word peer, word tag, word comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, peer, tag, comm);
}

/* As a tool does it that chains itself to others. */
int MPI_Barrier(word comm)
{
    barriers++;
    return NEXT(MPI_Barrier)(comm);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t at)
{
    pwrites++;
    return NEXT(pwrite)(fd, buffer, size, at);
}

size_t fwrite(const void *buffer, size_t size, size_t count, FILE *stream)
{
    fwrites++;
    return NEXT(fwrite)(buffer, size, count, stream);
}

int fprintf(FILE *stream, const char *format, ...)
{
    va_list values;
    int result;

    fprintfs++;
    va_start(values, format);
    result = NEXT(vfprintf)(stream, format, values);
    va_end(values);
    return result;
}

__attribute__((destructor)) static void log_counts(void)
{
    const char *path = getenv("OTHER_WRAPPER_LOG");
    int fd = path && sends + fwrites > 0 ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;

    if (fd >= 0 && sends > 0)
        dprintf(fd, "%d sends, %d barriers\n", sends, barriers);
    else if (fd >= 0)
        dprintf(fd, "%d pwrites, %d fwrites, %d fprintfs\n", pwrites, fwrites, fprintfs);
}
