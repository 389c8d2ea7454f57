/* Functions in assembly whose beginnings are hard to patch, or must not be. It prints their
 * results, and calls each 100 times. */
#include <stdio.h>

#include "tests/support/programs/spin.h"

// clang-format off
#define FUNCTION_WITHOUT_RULES(name, body) \
    long name(long); \
    __asm__(".pushsection .text\n .globl " #name "\n .type " #name ", @function\n" #name ":\n" \
            body ".size " #name ", . - " #name "\n .popsection\n")

#define FUNCTION(name, body) FUNCTION_WITHOUT_RULES(name, ".cfi_startproc\n" body ".cfi_endproc\n")
#define ALIGN __asm__(".pushsection .text\n .balign 16\n .popsection\n")

long seed = 5;
long (*slot)(long);

/* These can be counted. */
ALIGN;
FUNCTION(padded, "mov %edi, %eax\n ret\n");
ALIGN;
FUNCTION(reads_relative, "addq $1, seed(%rip)\n mov seed(%rip), %rax\n ret\n");
FUNCTION(branches, "test %edi, %edi\n jz 1f\n js 1f\n lea 3(%rdi), %rax\n ret\n 1: xor %eax, %eax\n ret\n");
FUNCTION(jumps, "inc %edi\n jmp branches\n");
ALIGN;
FUNCTION(marked, "endbr64\n lea 1000(%rdi), %rax\n ret\n");
FUNCTION(calls_early, "push %rbx\n .cfi_adjust_cfa_offset 8\n call marked\n pop %rbx\n"
                      ".cfi_adjust_cfa_offset -8\n ret\n");
FUNCTION(calls_by_slot, "push %rbx\n .cfi_adjust_cfa_offset 8\n call *slot(%rip)\n pop %rbx\n"
                        ".cfi_adjust_cfa_offset -8\n ret\n");
FUNCTION(takes_scratch, "lea (%r11, %r10), %rdx\n add %rdx, %rax\n add %rcx, %rax\n ret\n");
FUNCTION(passes_scratch, "mov $1, %r11d\n mov $20, %r10d\n mov $300, %eax\n mov $4000, %ecx\n"
                         "jmp takes_scratch\n");

/* These cannot. */
FUNCTION(crowded, "mov %edi, %eax\n ret\n");
FUNCTION(loops_at_entry, "0: sub $3, %rdi\n jg 0b\n mov %rdi, %rax\n ret\n");
FUNCTION(loops_early, "xor %eax, %eax\n 0: add $2, %rax\n dec %rdi\n jg 0b\n ret\n");
FUNCTION(entered_nearby, "inc %edi\n .Lnear: lea 7(%rdi), %rax\n ret\n");
FUNCTION(enters_nearby, "add $100, %edi\n jmp .Lnear\n");
FUNCTION(entered_from_afar, "inc %edi\n .Lfar: lea 9(%rdi), %rax\n ret\n");
FUNCTION(computes_jump, "xor %eax, %eax\n 0: inc %eax\n lea 1f(%rip), %rdx\n cmp $3, %eax\n je 2f\n"
                        "sub $1f - 0b, %rdx\n 2: jmp *%rdx\n 1: ret\n");
FUNCTION(calls_kernel, "push $24\n .cfi_adjust_cfa_offset 8\n pop %rax\n .cfi_adjust_cfa_offset -8\n"
                       "syscall\n ret\n");
FUNCTION(twin, ".globl double_of\n .type double_of, @function\n double_of:\n lea (%rdi, %rdi), %rax\n"
               "nop\n ret\n");
FUNCTION_WITHOUT_RULES(bare, "lea 1000(%rdi), %rax\n ret\n .fill 300, 1, 0xcc\n");
FUNCTION(enters_from_afar, "add $100, %edi\n jmp .Lfar\n");
// clang-format on

int main(void)
{
    long (*const functions[])(long) = {
        padded,         reads_relative,    jumps,          calls_early,  calls_by_slot,
        passes_scratch, crowded,           loops_at_entry, loops_early,  entered_nearby,
        enters_nearby,  entered_from_afar, computes_jump,  calls_kernel, twin,
        bare,           enters_from_afar,
    };

    slot = marked;
    spin(0.06);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        long sum = 0;

        for (long value = -1; value < 99; value++)
            sum += functions[i](value);
        printf("%ld\n", sum);
    }
    return 0;
}
