/* A library whose functions have the names of libc's, some with other types. It includes none of
 * libc's headers, and its own calls of them go through the loader. */
int printf(const char *format, ...);

double wait(double seconds);
long ssignal(long a, long b, long c, long d, long e, long f, long g);
int getline(char *line, int room);
int execv(const char *path, char *const argv[]);
int execl(const char *path, const char *first, ...);
int sigprocmask(int how, const void *set, void *old);
void call_namesakes(void);

double wait(double seconds)
{
    return 2 * seconds;
}

long ssignal(long a, long b, long c, long d, long e, long f, long g)
{
    return a + b + c + d + e + f + g;
}

int getline(char *line, int room)
{
    return line[0] + room;
}

int execv(const char *path, char *const argv[])
{
    return printf("not running %s as %s\n", path, argv[0]);
}

int execl(const char *path, const char *first, ...)
{
    return printf("nor %s as %s\n", path, first);
}

int sigprocmask(int how, const void *set, void *old)
{
    return set || old ? -1 : 40 + how;
}

/* It leaves a number that is no pointer where libc's getline has its stream. */
static int call_getline(void)
{
    int (*volatile function)(char *, int, long) = (void *)getline;

    return function("a", 3, 8);
}

void call_namesakes(void)
{
    printf("%g %ld %d\n", wait(1.25), ssignal(1, 2, 4, 8, 16, 32, 64), call_getline());
    execv("/bin/false", (char *[]){"false", 0});
    execl("/bin/false", "false", (char *)0);
    printf("%d\n", sigprocmask(2, 0, 0));
}
