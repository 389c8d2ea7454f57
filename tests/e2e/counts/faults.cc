// Faults in the first instructions of counted functions, and handles that in three ways.
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <ucontext.h>

#include "tests/support/programs/spin.h"

// Its second instruction reads the cell, and the jump to a stub covers that and the next.
extern "C" int read_cell(const int *cell);
asm(".text\n.globl read_cell\n.type read_cell, @function\nread_cell: .cfi_startproc\n"
    "xor %eax, %eax\n mov (%rdi), %eax\n nop\n ret\n"
    ".cfi_endproc\n.size read_cell, . - read_cell");

static const int READ_BYTES = 2;
static const int seven = 7;

__attribute__((noipa)) int divide(int whole, int parts)
{
    return whole / parts;
}

static void throw_error(int)
{
    throw std::runtime_error("fault");
}

static void repair(int, siginfo_t *, void *context)
{
    static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RDI] = (greg_t)&seven;
}

static void skip(int, siginfo_t *, void *context)
{
    static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP] += READ_BYTES;
}

static int read_nothing_with(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {};

    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    return read_cell(nullptr);
}

int main()
{
    int caught = 0;

    spin(0.06);
    std::signal(SIGFPE, throw_error);
    try {
        divide(1, 0);
    } catch (const std::runtime_error &) {
        caught++;
    }
    try {
        read_nothing_with([](int number, siginfo_t *, void *) { throw_error(number); });
    } catch (const std::runtime_error &) {
        caught++;
    }
    std::printf("caught %d, repaired %d, skipped %d\n", caught, read_nothing_with(repair),
                read_nothing_with(skip));
}
