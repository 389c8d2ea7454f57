/*
 * cpu-time FILE COMMAND...   Runs the command, and writes the CPU seconds that it used to FILE.
 * Unlike the shell's `time`, it counts the daemons that detach from the command and end before it.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static pid_t start(char **command)
{
    pid_t pid = fork();

    if (pid < 0)
        err(EXIT_FAILURE, "cannot fork");
    if (pid == 0) {
        execvp(command[0], command);
        err(127, "cannot run %s", command[0]);
    }
    return pid;
}

/* Returns the command's status as a shell tells it. Reaps the orphans that end meanwhile. */
static int await(pid_t command)
{
    int status;
    pid_t ended;

    do {
        ended = wait(&status);
        if (ended < 0)
            err(EXIT_FAILURE, "cannot wait");
    } while (ended != command);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void write_cpu_time(const char *path)
{
    struct rusage usage;
    FILE *file = fopen(path, "w");

    if (!file)
        err(EXIT_FAILURE, "cannot write %s", path);
    getrusage(RUSAGE_CHILDREN, &usage);
    fprintf(file, "%.1f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime));
    fclose(file);
}

int main(int argc, char **argv)
{
    pid_t command;
    int status;

    if (argc < 3)
        errx(2, "usage: cpu-time FILE COMMAND...");
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        err(EXIT_FAILURE, "cannot adopt orphans");
    command = start(argv + 2);
    /* The whole process group gets this signal, and the command needs time to clean up. */
    signal(SIGTERM, SIG_IGN);
    status = await(command);
    write_cpu_time(argv[1]);
    return status;
}
