/* tracer STOPS COMMAND...: stops a program's first thread again and again, and each time holds the
 * collector's walk to libunwind's. It walks once with all registers, as for a perf event's sample,
 * and once with SP and PC alone, as for a blocked thread. It prints the counts as JSON. */
#include <elf.h>
#include <fcntl.h>
#include <libunwind-ptrace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/collector/core/procfs.h"
#include "sampler/collector/outside/outside.h"

#define PAUSE_US 10000
#define STEPS_MAX 8 /* an emulator stops only between its blocks of code */

struct counts {
    unsigned whole;
    unsigned wrong;
};

struct tracee {
    pid_t pid;
    int memory_fd;
    unw_addr_space_t space;
    void *context;
    struct symbolizer *symbolizer;
    struct outside *outside;
    struct remote *remote;

    unsigned stops;
    unsigned judged; /* libunwind did not have to guess */
    struct counts sampled;
    struct counts blocked;
};

/* On aarch64 the kernel gives them in DWARF's order. */
static void read_registers(pid_t pid, struct stack_copy *copy)
{
    ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS,
           &(struct iovec){copy->registers, sizeof copy->registers});
}

/* The stack is whole if libunwind had rules for the interrupted code. */
static void ask_libunwind(const struct tracee *tracee, struct stack *stack)
{
    bool interrupted = true;
    unw_cursor_t cursor;
    unw_proc_info_t info;
    unw_word_t pc;

    unw_init_remote(&cursor, tracee->space, tracee->context);
    stack->whole = true;
    stack->depth = 0;
    do {
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        stack->pcs[stack->depth++] = pc - !interrupted;
        if (interrupted)
            stack->whole &= unw_get_proc_info(&cursor, &info) == 0 && info.format > 0;
        interrupted = unw_is_signal_frame(&cursor) > 0;
    } while (stack->depth < LIMIT_STACK_DEPTH && unw_step(&cursor) > 0);
}

static uint64_t function_at(const struct tracee *tracee, uintptr_t pc)
{
    const struct image *image = remote_find(tracee->remote, pc);

    return image ? image->bias
                       + symbolizer_function_start(tracee->symbolizer,
                                                   (struct place){image->module, pc - image->bias})
                 : 0;
}

/* Without a link register, any of the caller's calls of the function may be taken. */
static bool agree(const struct tracee *tracee, const struct stack *ours, const struct stack *theirs,
                  bool by_function)
{
    if (ours->depth > theirs->depth || (ours->whole && ours->depth < theirs->depth))
        return false;
    for (unsigned i = 0; i < ours->depth; i++) {
        if (ours->pcs[i] != theirs->pcs[i]
            && !(by_function && i == 1
                 && function_at(tracee, ours->pcs[i]) == function_at(tracee, theirs->pcs[i])))
            return false;
    }
    return true;
}

static void print_stack(const char *title, const struct tracee *tracee, const struct stack *stack)
{
    fputs(title, stderr);
    for (unsigned i = 0; i < stack->depth; i++) {
        const struct image *image = remote_find(tracee->remote, stack->pcs[i]);

        fprintf(stderr, " %s+%#lx", image ? basename(image->path) : "",
                stack->pcs[i] - (image ? image->bias : 0));
    }
    fputc('\n', stderr);
}

static void judge(struct tracee *tracee, struct counts *counts, const struct stack *ours,
                  const struct stack *theirs)
{
    bool is_blocked = counts == &tracee->blocked;

    counts->whole += ours->whole;
    if (!theirs->whole || agree(tracee, ours, theirs, is_blocked))
        return;
    counts->wrong++;
    print_stack(is_blocked ? "blocked:  " : "sampled:  ", tracee, ours);
    print_stack("libunwind:", tracee, theirs);
}

static void compare_walks(struct tracee *tracee)
{
    static uint8_t bytes[32 * KIB];
    static struct stack ours;
    static struct stack theirs;
    struct stack_copy copy = {.bytes = bytes};
    uintptr_t *registers = copy.registers;
    ssize_t size;

    ask_libunwind(tracee, &theirs);
    read_registers(tracee->pid, &copy);
    size = pread(tracee->memory_fd, bytes, sizeof bytes, (off_t)registers[REGISTER_SP]);
    copy.size = size > 0 ? (size_t)size : 0;
    tracee->stops++;
    tracee->judged += theirs.whole;

    remote_begin_visit(tracee->remote);
    outside_unwind_copy(tracee->outside, tracee->remote, &copy, &ours);
    judge(tracee, &tracee->sampled, &ours, &theirs);
    outside_unwind(tracee->outside, tracee->remote, registers[REGISTER_SP], registers[REGISTER_PC],
                   &ours);
    judge(tracee, &tracee->blocked, &ours, &theirs);
}

/* Passes the program's own signals on. Fails if it has ended. */
static bool resume_until(pid_t pid, int request, int stop_signal)
{
    long passed = 0;
    int status;

    while (ptrace(request, pid, 0, passed) == 0) {
        if (request == PTRACE_CONT && usleep(PAUSE_US) == 0)
            kill(pid, SIGSTOP);
        if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
            return false;
        passed = WSTOPSIG(status);
        if (passed == stop_signal || passed == SIGSTOP)
            return true;
    }
    return false;
}

static bool move_on(pid_t pid)
{
    bool lives = resume_until(pid, PTRACE_CONT, SIGSTOP);

    for (long steps = random() % STEPS_MAX; lives && steps > 0; steps--)
        lives = resume_until(pid, PTRACE_SINGLESTEP, SIGTRAP);
    return lives;
}

static pid_t start_stopped(char **command)
{
    pid_t pid = fork();

    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    waitpid(pid, NULL, 0);
    return pid;
}

int main(int argc, char **argv)
{
    struct state_layout layout = {0};
    struct tracee tracee = {0};
    struct loader loader = {.executable = ""};

    if (argc < 3)
        return 2;
    tracee.pid = start_stopped(argv + 2);
    loader.process_fd = procfs_open(tracee.pid);
    tracee.memory_fd = openat(loader.process_fd, "mem", O_RDONLY);
    tracee.space = unw_create_addr_space(&_UPT_accessors, 0);
    unw_set_caching_policy(tracee.space, UNW_CACHE_GLOBAL);
    tracee.context = _UPT_create(tracee.pid);
    tracee.symbolizer = symbolizer_create(state_open(-1, 16 * MIB, &layout), "");
    tracee.outside = outside_create(tracee.symbolizer);
    tracee.remote = remote_create(tracee.symbolizer, tracee.pid, &loader);

    while (tracee.stops < strtoul(argv[1], NULL, 10) && move_on(tracee.pid))
        compare_walks(&tracee);
    kill(tracee.pid, SIGKILL);
    printf("{\"stops\": %u, \"judged\": %u, \"sampled\": {\"whole\": %u, \"wrong\": %u}, "
           "\"blocked\": {\"whole\": %u, \"wrong\": %u}}\n",
           tracee.stops, tracee.judged, tracee.sampled.whole, tracee.sampled.wrong,
           tracee.blocked.whole, tracee.blocked.wrong);
    return 0;
}
