/* The few functions that cannot be written in C, as macros that define them. */
#ifndef SITEPROF_SAMPLER_ARCH_X86_64_ENTRIES_H
#define SITEPROF_SAMPLER_ARCH_X86_64_ENTRIES_H

// clang-format off

#define MACHINE_FUNCTION(name, body) \
    __asm__(".pushsection .text\n" \
            ".globl " #name "\n" \
            ".type " #name ", @function\n" \
            ".balign 8\n" \
            #name ":\n" \
            ".cfi_startproc\n" \
            body \
            ".cfi_endproc\n" \
            ".size " #name ", . - " #name "\n" \
            ".popsection\n")

#define MACHINE_HIDDEN_FUNCTION(name, body) MACHINE_FUNCTION(name, ".hidden " #name "\n" body)

/* A row of signal handlers. Each jumps to `target` with its own place as a fourth argument, an
 * uint8_t. */
#define MACHINE_STUB_BYTES 8
#define MACHINE_DEFINE_STUBS(name, count, target) MACHINE_DEFINE_STUBS_(name, count, target)
#define MACHINE_DEFINE_STUBS_(name, count, target) \
    MACHINE_HIDDEN_FUNCTION(name, \
        ".set .Lplace, 0\n" \
        ".rept " #count "\n" \
        "    movb $.Lplace, %cl\n" \
        "    jmp " #target "\n" \
        "    .balign 8\n" \
        "    .set .Lplace, .Lplace + 1\n" \
        ".endr\n")

/* Exports `name` as a function that asks
 *
 *     const void *chooser(const uintptr_t arguments[ARGUMENT_REGISTERS])
 *
 * where to go, and jumps there. The chosen function finds the arguments and the return address as
 * the caller left them, whatever its type. */
#define MACHINE_DEFINE_DISPATCHER(name, chooser) \
    MACHINE_FUNCTION(name, "lea " #chooser "(%rip), %r11\n jmp machine_dispatch\n")

/* What all dispatchers share. Define it once. */
#define MACHINE_DEFINE_DISPATCH() \
    MACHINE_HIDDEN_FUNCTION(machine_dispatch, \
        ".irp register, rax, r9, r8, rcx, rdx, rsi, rdi\n" \
        "    push %\\register\n" \
        "    .cfi_adjust_cfa_offset 8\n" \
        ".endr\n" \
        "mov %rsp, %rdi\n" \
        "sub $128, %rsp\n" \
        ".cfi_adjust_cfa_offset 128\n" \
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n" \
        "    movups %xmm\\number, 16 * \\number(%rsp)\n" \
        ".endr\n" \
        "call *%r11\n" \
        "mov %rax, %r11\n" \
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n" \
        "    movups 16 * \\number(%rsp), %xmm\\number\n" \
        ".endr\n" \
        "add $128, %rsp\n" \
        ".cfi_adjust_cfa_offset -128\n" \
        ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax\n" \
        "    pop %\\register\n" \
        "    .cfi_adjust_cfa_offset -8\n" \
        ".endr\n" \
        "jmp *%r11\n")

// clang-format on

#endif
