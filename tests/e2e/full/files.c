/* files CASE...: file I/O that is known exactly, in the present folder. */
#include <aio.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <wchar.h>

#include "tests/e2e/full/cases.h"
#include "tests/support/programs/spin.h"

#define CHECK(condition) ((condition) ? (void)0 : abort())
#define BLOCK 8192
#define THREADS 4

static char block[BLOCK];

static int create(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_TRUNC, 0640);
}

static void put(int fd, size_t size)
{
    CHECK(write(fd, block, size) == (ssize_t)size);
}

/* 3 writes of 8192 + 100 + 30 bytes, and 3 reads of 8192 + 130 + 0. */
static void posix(void)
{
    const struct iovec pieces[2] = {{block, 10}, {block, 20}};
    int fd = create("posix.dat");

    put(fd, BLOCK);
    CHECK(pwrite(fd, block, 100, BLOCK) == 100);
    lseek(fd, 0, SEEK_END);
    CHECK(writev(fd, pieces, 2) == 30);
    close(fd);
    fd = open("posix.dat", O_RDONLY);
    while (read(fd, block, BLOCK) > 0)
        continue;
    close(fd);
}

/* 4 writes of 7 + 5 + 1 + 1000 bytes, and as many reads. */
static void streams(void)
{
    FILE *stream = fopen("stream.txt", "w+");
    char line[100];
    int number = 0;

    CHECK(stream);
    fprintf(stream, "%d\n", 123456);
    fputs("line\n", stream);
    fputc('x', stream);
    fwrite(block, 10, 100, stream);
    rewind(stream);
    CHECK(fscanf(stream, "%d\n", &number) == 1 && number == 123456); // NOLINT(cert-err34-c)
    CHECK(fgets(line, sizeof line, stream));
    CHECK(fgetc(stream) == 'x');
    CHECK(fread(block, 1, BLOCK, stream) == 1000);
    fclose(stream);
}

/* Arguments in every kind of register and on the stack, and more than can be passed on as they are.
 */
static void formats(void)
{
    printf("%d %d %d %d %d %d %s %Lf %d\n", 1, 2, 3, 4, 5, 6, "seven", 8.5L, 9);
    printf("%g %g %g %g %g %g %g %g %g %g %*d\n", .1, .2, .3, .4, .5, .6, .7, .8, .9, 1., 5, 11);
    printf("%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n", 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7,
           8, 9);
    printf("%2$s %1$s\n", "world", "hello");
    printf("%-+5.*lf%% %llu %zx %hhd %c %#o %e %a %G %f %f %f %f %f %s\n", 2, .1, 2ULL, (size_t)3,
           (char)4, '5', 6, .7, .8, .9, 1., 2., 3., 4., 5., "end");
}

static void print_from_the_top(void)
{
    CHECK(printf("%g %g %g %g %g %g %d %d\n", .1, .2, .3, .4, .5, .6, 7, 8) > 0);
}

/* Nothing above the caller's frame can be read. */
static void coroutine(void)
{
    const size_t size = 65536;
    char *stack = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t outer;
    ucontext_t inner;

    CHECK(mprotect(stack, size, PROT_READ | PROT_WRITE) == 0 && getcontext(&inner) == 0);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    inner.uc_link = &outer;
    makecontext(&inner, print_from_the_top, 0);
    CHECK(swapcontext(&outer, &inner) == 0);
}

/* Reads "1 2 3 4 5 6 7 a]%8 rest", and looks at each byte of the rest first, as C++'s cin does. */
static void input(void)
{
    int n[7];
    int next;

    // NOLINTNEXTLINE(cert-err34-c)
    CHECK(scanf("%d %d %*d %d %d %d %d %9[]a]%%%d", n, n + 1, n + 2, n + 3, n + 4, n + 5, block,
                n + 6)
          == 8);
    CHECK(n[5] == 7 && n[6] == 8);
    while ((next = getc(stdin)) != EOF)
        CHECK(ungetc(next, stdin) == next && getc(stdin) == next);
}

static void send_through_pipe(void)
{
    int ends[2];

    CHECK(pipe(ends) == 0);
    put(ends[1], 500);
    CHECK(read(ends[0], block, BLOCK) == 500);
}

/* No byte here goes to a file. */
static void pipes(void)
{
    CHECK(mkfifo("fifo", 0600) == 0);
    put(open("fifo", O_RDWR), 500);
    CHECK(closedir(fdopendir(open(".", O_RDONLY))) == 0);
    send_through_pipe();
    CHECK(syscall(SYS_close, create("empty.dat")) == 0);
    send_through_pipe();
}

/* A descriptor's number stands for a file, a pipe, and three more files. Each file gets 10 bytes.
 */
static void reuse(void)
{
    char name[] = "temporary.XXXXXX";
    int fd = create("first.dat");
    int ends[2];

    put(fd, 10);
    close(fd);
    CHECK(pipe(ends) == 0);
    put(ends[1], 500);
    CHECK(read(ends[0], block, BLOCK) == 500);
    close(ends[0]);
    fd = mkstemp(name);
    put(fd, 10);
    dup2(create("second.dat"), fd);
    put(fd, 10);
    closefrom(fd);
    put(fcntl(creat("third.dat", 0600), F_DUPFD, fd), 10);
}

/* The parent writes 10 bytes twice, and the children's writes are not its own. */
static void children(void)
{
    int fd = create("parent.dat");
    pid_t child;

    put(fd, 10);
    if ((child = fork()) == 0) {
        put(fd, 1000);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    if ((child = vfork()) == 0) {
        dup2(create("child.dat"), fd);
        put(fd, 1000);
        _exit(0);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    waitpid(child, NULL, 0);
    put(fd, 10);
}

static int shared_fd;

static void write_in_handler(int signal)
{
    (void)signal;
    put(shared_fd, 1);
}

static void *write_and_signal(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        put(shared_fd, 1);
        raise(SIGUSR1);
    }
    return unused;
}

static void threads(void)
{
    pthread_t ids[THREADS];

    shared_fd = create("threads.dat");
    signal(SIGUSR1, write_in_handler);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, write_and_signal, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void note_cleanup(void *flag)
{
    *(int *)flag = 1;
}

static void *read_for_ever(void *flag)
{
    int ends[2];

    CHECK(pipe(ends) == 0);
    pthread_cleanup_push(note_cleanup, flag);
    CHECK(read(ends[0], block, 1) < 0);
    pthread_cleanup_pop(0);
    return NULL;
}

static void manners(void)
{
    DIR *volatile no_folder = NULL;
    int cleaned = 0;
    void *result;
    pthread_t id;

    errno = EDOM;
    put(create("errno.dat"), 1);
    CHECK(fflush(NULL) == 0 && errno == EDOM);
    CHECK(open("no/such/file", O_RDONLY) < 0 && errno == ENOENT);
    CHECK(write(999, block, 1) < 0 && errno == EBADF);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
    CHECK(closedir(no_folder) < 0 && errno == EINVAL);
    CHECK(close(-1) < 0 && errno == EBADF);
    pthread_create(&id, NULL, read_for_ever, &cleaned);
    pthread_cancel(id);
    pthread_join(id, &result);
    CHECK(result == PTHREAD_CANCELED && cleaned);
}

/* 3,000 files of one byte, then one of 2 MiB. */
static void many(void)
{
    char name[32];
    int fd;

    for (int i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "small.%d", i);
        fd = create(name);
        put(fd, 1);
        close(fd);
        unlink(name);
    }
    fd = create("result.dat");
    for (int i = 0; i < 256; i++)
        put(fd, BLOCK);
}

static void tiny(void)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 1.3;
    int fd = create("log.txt");

    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (int i = 0; i < 1000; i++)
            CHECK(pwrite(fd, block, 16, 0) == 16);
    }
}

/* What a program built as C89 or C++98 is bound to. */
int plain_fscanf(FILE *stream, const char *format, ...) __asm__("fscanf");
int plain_vfscanf(FILE *stream, const char *format, va_list values) __asm__("vfscanf");

static int scan_list(FILE *stream, const char *format, ...)
{
    va_list values;
    int result;

    va_start(values, format);
    result = plain_vfscanf(stream, format, values);
    va_end(values);
    return result;
}

static void other_names(void)
{
    int (*volatile put)(int, FILE *) = fputc_unlocked;
    int (*volatile get)(FILE *) = fgetc_unlocked;
    FILE *stream = fopen("names.txt", "w");
    char copy[] = "copy.XXXXXX";
    int number = 0;

    CHECK(dprintf(fileno(stream), "%d ", 1) == 2 && put('2', stream) == '2');
    CHECK(fputs(" ", stream) >= 0 && fwrite("abcdefgh", 1, 8, stream) == 8 && fclose(stream) == 0);
    stream = fopen("names.txt", "r");
    CHECK(plain_fscanf(stream, "%d", &number) == 1 && number == 1);
    CHECK(scan_list(stream, "%d", &number) == 1 && number == 2);
    CHECK(get(stream) == ' ' && getw(stream) != EOF);
    CHECK(sendfile(mkstemp(copy), fileno(stream), &(off_t){0}, 2) == 2);
}

FILE *_IO_fopen(const char *path, const char *mode);
int _IO_fputs(const char *text, FILE *stream);
int _IO_fprintf(FILE *stream, const char *format, ...);
size_t _IO_fread(void *to, size_t size, size_t count, FILE *stream);
int _IO_fclose(FILE *stream);

/* 2 writes of 3 + 2 bytes, and one read of them. */
static void old_names(void)
{
    FILE *stream = _IO_fopen("old.txt", "w+");

    CHECK(_IO_fputs("abc", stream) >= 0 && _IO_fprintf(stream, "%d", 42) == 2);
    rewind(stream);
    CHECK(_IO_fread(block, 1, BLOCK, stream) == 5 && _IO_fclose(stream) == 0);
}

static void raw(void)
{
    CHECK(syscall(SYS_write, create("raw.dat"), block, 10) == 10);
}

static void raw_pipe(void)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && syscall(SYS_write, ends[1], block, 10) == 10);
}

static void asynchronous(void)
{
    struct aiocb request = {.aio_fildes = create("aio.dat"), .aio_buf = block, .aio_nbytes = 10};

    CHECK(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        usleep(1000);
    CHECK(aio_return(&request) == 10);
}

static void inlined(void)
{
    FILE *stream = fopen("inlined.txt", "w");

    CHECK(putc_unlocked('a', stream) == 'a' && fclose(stream) == 0);
}

static void wide(void)
{
    FILE *stream = fopen("wide.txt", "w");

    CHECK(fputws(L"abc", stream) >= 0 && fclose(stream) == 0);
}

/* That library reads and writes files. */
static void deep(void)
{
    CHECK(dlopen("libgfortran.so.5", RTLD_NOW | RTLD_DEEPBIND));
}

static void killed(void)
{
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct named_case cases[] = {
        CASE(posix),     CASE(streams),  CASE(formats),      CASE(reuse),       CASE(children),
        CASE(threads),   CASE(manners),  CASE(many),         CASE(tiny),        CASE(killed),
        CASE(coroutine), CASE(input),    CASE(pipes),        CASE(other_names), CASE(old_names),
        CASE(raw),       CASE(raw_pipe), CASE(asynchronous), CASE(inlined),     CASE(wide),
        CASE(deep)};

    (void)argc;
    spin(0.1);
    run_cases(argv, cases, sizeof cases / sizeof *cases);
    return 0;
}
