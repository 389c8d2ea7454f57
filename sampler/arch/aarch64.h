/* Registers, system calls and a few instruction patterns of aarch64 Linux, as far as sampling from
 * outside needs them. x86_64.h says what each name means. */
#ifndef SITEPROF_SAMPLER_ARCH_AARCH64_H
#define SITEPROF_SAMPLER_ARCH_AARCH64_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define REGISTER_FP 29
#define REGISTER_RETURN 30 /* the link register */
#define REGISTER_SP 31
#define REGISTER_PC 32
#define REGISTER_COUNT 33

/* No compiler's rules find a frame by x19 to x28, so a walk does not follow those. */
#define REGISTERS_PRESERVED (1U << REGISTER_FP | 1U << REGISTER_RETURN)

/* Takes off the signature of pointer authentication. The instruction is xpaclri, which needs no key
 * and does nothing on a CPU that signs nothing. */
static inline uintptr_t machine_return_address(uintptr_t saved)
{
    register uintptr_t link __asm__("x30") = saved;

    __asm__("hint #7" : "+r"(link));
    return link;
}

/* A perf event has them in DWARF's order. */
#define MACHINE_PERF_REGISTERS ((1ULL << REGISTER_COUNT) - 1)

static inline void machine_perf_registers(const uint64_t sampled[REGISTER_COUNT],
                                          uintptr_t values[REGISTER_COUNT])
{
    memcpy(values, sampled, REGISTER_COUNT * sizeof *values);
}

/* No code that runs inside a program uses it yet, so libc's will do. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long result = syscall(number, a, b, c, d, e, f);

    return result == -1 ? -errno : result;
}

static inline uint64_t machine_ticks(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#define INSTRUCTION_BYTES_MAX 4
#define CALL_BYTES_MAX 4

static inline uint32_t machine_instruction(const uint8_t *code)
{
    uint32_t instruction;

    memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

static inline bool machine_is_direct_call(uint32_t instruction)
{
    return instruction >> 26 == 0x25; /* bl */
}

static inline uintptr_t machine_direct_call(const uint8_t code[CALL_BYTES_MAX],
                                            uintptr_t return_address)
{
    uint32_t instruction = machine_instruction(code);
    intptr_t distance = (int32_t)(instruction << 6) >> 4;

    if (!machine_is_direct_call(instruction))
        return 0;
    return return_address - CALL_BYTES_MAX + (uintptr_t)distance;
}

static inline bool machine_follows_call(const uint8_t code[CALL_BYTES_MAX])
{
    uint32_t instruction = machine_instruction(code);

    return machine_is_direct_call(instruction)
           || (instruction & 0xfefff000) == 0xd63f0000; /* blr, with or without a key */
}

/* The kernel's code that a signal handler returns to has no unwind rules. If `code` is that, the
 * interrupted registers lie this far above the stack pointer, in DWARF's order. Else 0. */
#define SIGNAL_RETURN_BYTES 8

static inline size_t machine_signal_registers_offset(const uint8_t code[SIGNAL_RETURN_BYTES])
{
    if (machine_instruction(code) != 0xd2801168         /* mov x8, #SYS_rt_sigreturn */
        || machine_instruction(code + 4) != 0xd4000001) /* svc #0 */
        return 0;
    return sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
}

/* Only the sampler reads an interpreter's frames. */
#define GETTER_BYTES 4

static inline uintptr_t machine_getter_variable(const uint8_t code[GETTER_BYTES], uintptr_t address)
{
    (void)code;
    (void)address;
    return 0;
}

#define RELOCATION_IS_SLOT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)

/* No single instruction calls through a slot. */
static inline uintptr_t machine_call_slot(const uint8_t code[CALL_BYTES_MAX],
                                          uintptr_t return_address)
{
    (void)code;
    (void)return_address;
    return 0;
}

#define STUB_BYTES_MAX 12

static inline uintptr_t machine_stub_slot(const uint8_t code[STUB_BYTES_MAX], uintptr_t address)
{
    size_t at = machine_instruction(code) == 0xd503245f ? 4 : 0; /* bti c */
    uint32_t page = machine_instruction(code + at);
    uint32_t load = machine_instruction(code + at + 4);
    intptr_t pages = ((int32_t)(page << 8) >> 11 & ~3) | (int32_t)(page >> 29 & 3);

    if ((page & 0x9f00001f) != 0x90000010     /* adrp x16, page */
        || (load & 0xffc003ff) != 0xf9400211) /* ldr x17, [x16, offset] */
        return 0;
    return ((address + at) & ~0xfffUL) + ((uintptr_t)pages << 12) + (load >> 10 & 0xfff) * 8UL;
}

/* Compilers differ in where in a frame they put its pointer, so there is no guess. */
#define PROLOGUE_BYTES 4

static inline uintptr_t machine_frame_size(const uint8_t code[PROLOGUE_BYTES])
{
    (void)code;
    return 0;
}

#endif
