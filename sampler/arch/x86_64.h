/* Registers, system calls and a few instruction patterns of x86-64 Linux. */
#ifndef SITEPROF_SAMPLER_ARCH_X86_64_H
#define SITEPROF_SAMPLER_ARCH_X86_64_H

#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

/* DWARF's numbers. */
#define REGISTER_FP 6
#define REGISTER_SP 7
#define REGISTER_PC 16
#define REGISTER_RETURN REGISTER_PC /* the column of the return address */
#define REGISTER_COUNT 17
#define REGISTERS_PRESERVED (1U << 3 | 1U << REGISTER_FP | 0xfU << 12) /* across calls */

/* Where a call leaves its return address, from the frame's canonical address. */
#define RETURN_ADDRESS_OFFSET (-8)

/* From the word that a function has saved. */
static inline uintptr_t machine_return_address(uintptr_t saved)
{
    return saved;
}

/* Puts a large zeroed variable behind all small ones, which then share one page. */
#define LARGE_VARIABLE __attribute__((section(".lbss")))

static inline void machine_registers(const ucontext_t *context, uintptr_t values[REGISTER_COUNT])
{
    static const uint8_t places[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    for (int i = 0; i < REGISTER_COUNT; i++)
        values[i] = (uintptr_t)context->uc_mcontext.gregs[places[i]];
}

/* The same registers as a perf event names them: ax to ip, and r8 to r15. */
#define MACHINE_PERF_REGISTERS 0xff01ffULL

static inline void machine_perf_registers(const uint64_t sampled[REGISTER_COUNT],
                                          uintptr_t values[REGISTER_COUNT])
{
    static const uint8_t places[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                   10, 11, 12, 13, 14, 15, 16, 8};

    for (int i = 0; i < REGISTER_COUNT; i++)
        values[i] = sampled[places[i]];
}

/* Returns the negated error, leaves errno alone, and passes by every interposed function. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result;

    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

/* The clock that is cheapest to read. Its rate is constant, but has to be measured. */
static inline uint64_t machine_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* A thread may have moved to a core whose clock is slightly behind. */
static inline uint64_t machine_ticks_since(uint64_t start)
{
    uint64_t now = machine_ticks();

    return now > start ? now - start : 0;
}

#define ARGUMENT_REGISTERS 6
#define FLOAT_REGISTERS 8
#define MACHINE_FORWARDED_BYTES 384

/* What a call with so many arguments has on the stack. */
static inline size_t machine_stack_bytes(size_t integers, size_t doubles)
{
    size_t words = (integers > ARGUMENT_REGISTERS ? integers - ARGUMENT_REGISTERS : 0)
                   + (doubles > FLOAT_REGISTERS ? doubles - FLOAT_REGISTERS : 0);

    return words * sizeof(uintptr_t);
}

/* Calls a variadic function that returns int as we were called ourselves: with `count` integers or
 * pointers, then the untouched `values`, of which `stack_bytes` are on the stack. */
static inline int machine_forward(const void *function, const uintptr_t *fixed, size_t count,
                                  va_list values, size_t stack_bytes)
{
    struct {
        _Alignas(16) uintptr_t words[MACHINE_FORWARDED_BYTES / sizeof(uintptr_t)];
    } stack;
    uintptr_t r[ARGUMENT_REGISTERS];
    double x[FLOAT_REGISTERS];

    for (size_t i = 0; i < ARGUMENT_REGISTERS; i++)
        r[i] = i < count ? fixed[i] : va_arg(values, uintptr_t);
    for (size_t i = 0; i < FLOAT_REGISTERS; i++)
        x[i] = va_arg(values, double);
    for (size_t i = 0; i < stack_bytes / sizeof(uintptr_t); i++)
        stack.words[i] = va_arg(values, uintptr_t);
    return ((int (*)(uintptr_t, ...))function)(r[0], r[1], r[2], r[3], r[4], r[5], x[0], x[1], x[2],
                                               x[3], x[4], x[5], x[6], x[7], stack);
}

#define INSTRUCTION_BYTES_MAX 15
#define CALL_BYTES_MAX 7

/* `code` holds the bytes before `return_address`. Returns a direct call's target, or 0. */
static inline uintptr_t machine_direct_call(const uint8_t code[CALL_BYTES_MAX],
                                            uintptr_t return_address)
{
    int32_t distance;

    memcpy(&distance, code + CALL_BYTES_MAX - 4, sizeof distance);
    return code[CALL_BYTES_MAX - 5] == 0xe8 ? return_address + (uintptr_t)(intptr_t)distance : 0;
}

static inline bool machine_follows_call(const uint8_t code[CALL_BYTES_MAX])
{
    for (int length = 2; length <= CALL_BYTES_MAX; length++) {
        const uint8_t *instruction = code + CALL_BYTES_MAX - length;

        if (instruction[0] == 0xff && (instruction[1] & 0x38) == 0x10)
            return true;
    }
    return code[CALL_BYTES_MAX - 5] == 0xe8;
}

/* Whether the instruction that begins with `code` is a call. */
static inline bool machine_is_call(const uint8_t code[CALL_BYTES_MAX])
{
    code += (code[0] & 0xf0) == 0x40; /* REX */
    return code[0] == 0xe8 || (code[0] == 0xff && (code[1] & 0x38) == 0x10);
}

/* The code that a signal handler returns to is libc's, and has unwind rules. */
#define SIGNAL_RETURN_BYTES 1

static inline size_t machine_signal_registers_offset(const uint8_t code[SIGNAL_RETURN_BYTES])
{
    (void)code;
    return 0;
}

#define GETTER_BYTES 14

/* The variable that a function at `address` returns, if loading an int is all that it does; or 0.
 */
static inline uintptr_t machine_getter_variable(const uint8_t code[GETTER_BYTES], uintptr_t address)
{
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    int32_t distance;

    if (memcmp(code + at, "\x48\x8d\x05", 3) == 0 && memcmp(code + at + 7, "\x8b\x00\xc3", 3) == 0)
        at++; /* lea, and a load through that address */
    else if (memcmp(code + at, "\x8b\x05", 2) != 0 || code[at + 6] != 0xc3)
        return 0;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + (uintptr_t)(intptr_t)distance;
}

/* The relocations that fill a slot of the global offset table with a function's address. */
#define RELOCATION_IS_SLOT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)

/* The slot that `call *slot(%rip)` goes through, or 0 after any other instruction. */
static inline uintptr_t machine_call_slot(const uint8_t code[CALL_BYTES_MAX],
                                          uintptr_t return_address)
{
    int32_t distance;

    memcpy(&distance, code + CALL_BYTES_MAX - 4, sizeof distance);
    if (memcmp(code + CALL_BYTES_MAX - 6, "\xff\x15", 2) != 0)
        return 0;
    return return_address + (uintptr_t)(intptr_t)distance;
}

#define STUB_BYTES_MAX 17

/* The slot that a stub of the procedure linkage table jumps through, or 0 if `code` is no stub. */
static inline uintptr_t machine_stub_slot(const uint8_t code[STUB_BYTES_MAX], uintptr_t address)
{
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    int32_t distance;

    at += memcmp(code + at, "\x41\xbb", 2) == 0 ? 6 : 0; /* mov $number,%r11d, as mold has it */
    at += code[at] == 0xf2;                              /* bnd */
    if (memcmp(code + at, "\xff\x25", 2) != 0)
        return 0;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + (uintptr_t)(intptr_t)distance;
}

#define PROLOGUE_BYTES 96

/* For a function that sets up a frame pointer: how far its prologue moves the stack pointer below
 * it. A guess, since other instructions may stand between; the caller must check it. */
static inline uintptr_t machine_frame_size(const uint8_t code[PROLOGUE_BYTES])
{
    const uint8_t *end = code + PROLOGUE_BYTES - 8;
    const uint8_t *at = memmem(code, PROLOGUE_BYTES / 2, "\x48\x89\xe5", 3); /* mov %rsp,%rbp */
    uintptr_t size = 0;
    uint32_t immediate;

    for (at = at ? at + 3 : end; at < end; at++) {
        if (at[0] == 0x53 || (at[0] == 0x41 && at[1] >= 0x54 && at[1] <= 0x57))
            size += 8; /* push of a preserved register */
        if (memcmp(at, "\x48\x83\xec", 3) == 0)
            return size + at[3];
        if (memcmp(at, "\x48\x83\xc4\x80", 4) == 0)
            return size + 128;
        if (memcmp(at, "\x48\x81\xec", 3) == 0) {
            memcpy(&immediate, at + 3, sizeof immediate);
            return size + immediate;
        }
        if (at[0] == 0xe8)
            break;
    }
    return size;
}

#endif
