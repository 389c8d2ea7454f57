#include "sampler/counts/gates.h"

#include <cpuid.h>

#include "sampler/arch/machine.h"
#include "sampler/counts/rows.h"

/* The x87, SSE, AVX and AVX-512 registers, and more room than they take. */
#define VECTOR_STATE 0xe7
#define VECTOR_STATE_BYTES 4096

_Static_assert(offsetof(struct seat, owner) == 0 && offsetof(struct seat, row) == 8
                   && offsetof(struct tally_page, owner) == 0
                   && offsetof(struct counts_row, owner) == 0
                   && offsetof(struct counts_row, calls) == 16
                   && offsetof(struct stub_return, word.index) == 3,
               "the gates have these offsets");
_Static_assert(offsetof(struct counts_row, shapes) == 0x10010 && sizeof(struct shape) == 24
                   && offsetof(struct shape, sizes) == 4 && offsetof(struct shape, calls) == 16
                   && SHAPE_DIMENSIONS_SHIFT == 16,
               "and these");

#define TEXT(value) TEXT_(value)
#define TEXT_(value) #value

// clang-format off

#define PUSH(name) "push %" #name "\n .cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" #name "\n .cfi_adjust_cfa_offset -8\n"

/* Makes a struct gate_frame, and passes it to `function`. */
#define DEFINE_GATE(name, function) \
    MACHINE_HIDDEN_FUNCTION(name, \
        PUSH(rbp) \
        ".cfi_rel_offset %rbp, 0\n" \
        PUSH(r11) PUSH(r10) PUSH(rax) \
        PUSH(r9) PUSH(r8) PUSH(rcx) PUSH(rdx) PUSH(rsi) PUSH(rdi) \
        "mov %rsp, %rbp\n" \
        ".cfi_def_cfa_register %rbp\n" \
        "mov %rsp, %rdi\n" \
        "and $-16, %rsp\n" \
        "call " #function "\n" \
        "mov %rbp, %rsp\n" \
        ".cfi_def_cfa_register %rsp\n" \
        POP(rdi) POP(rsi) POP(rdx) POP(rcx) POP(r8) POP(r9) \
        POP(rax) POP(r10) POP(r11) POP(rbp) \
        ".cfi_restore %rbp\n" \
        "ret\n")

DEFINE_GATE(gate_count_slowly, tally_count);
DEFINE_GATE(gate_count_sizes_slowly, tally_count_sizes);
DEFINE_GATE(gate_loader, loading_follow_loader);

/* Leaves the thread's row in rax, or goes to the label 1. */
#define FIND_ROW(scratch) \
    "mov seat@gottpoff(%rip), %rax\n" \
    "mov tally(%rip), %" #scratch "\n" \
    "cmp %" #scratch ", %fs:(%rax)\n" \
    "jne 1f\n" \
    "mov %fs:8(%rax), %rax\n" \
    "cmp %" #scratch ", (%rax)\n" \
    "jne 1f\n"

#define RETURN_OR_GO_TO(slow_gate, pops) \
    ".cfi_remember_state\n" \
    pops \
    "ret\n" \
    ".cfi_restore_state\n" \
    "1:\n" \
    pops \
    "jmp " #slow_gate "\n"

/* What tally_count does for a thread that has its row. The increment is one instruction, so a signal
 * handler's calls are not lost. */
extern const char gate_count[] __attribute__((visibility("hidden")));
MACHINE_HIDDEN_FUNCTION(gate_count,
    PUSH(rax) PUSH(rcx)
    FIND_ROW(rcx)
    "mov 16(%rsp), %rcx\n"
    "movzwl 3(%rcx), %ecx\n"
    "incq 16(%rax, %rcx, 8)\n"
    RETURN_OR_GO_TO(gate_count_slowly, POP(rcx) POP(rax)));

/* Each way in which BLAS passes sizes: the first argument's number, how many, whether by value, and
 * the operands. The seventh argument is above a gate's pushes and two return addresses. */
#define SIZE_LAYOUTS(X) \
    X(0, 2, 0, "(%rdi), (%rsi)") \
    X(1, 1, 0, "(%rsi)") \
    X(1, 2, 0, "(%rsi), (%rdx)") \
    X(2, 2, 0, "(%rdx), (%rcx)") \
    X(2, 3, 0, "(%rdx), (%rcx), (%r8)") \
    X(3, 1, 0, "(%rcx)") \
    X(4, 2, 0, "(%r8), (%r9)") \
    X(1, 2, 1, "%esi, %edx") \
    X(2, 1, 1, "%edx") \
    X(2, 2, 1, "%edx, %ecx") \
    X(3, 2, 1, "%ecx, %r8d") \
    X(3, 3, 1, "%ecx, %r8d, %r9d") \
    X(4, 1, 1, "%r8d") \
    X(5, 2, 1, "%r9d, 48(%rsp)")

/* What tally_count_sizes does for a shape that is at its first place. */
#define DEFINE_SIZES_GATE(first, count, by_value, operands) \
    extern const char gate_sizes_##first##count##by_value[] __attribute__((visibility("hidden"))); \
    MACHINE_HIDDEN_FUNCTION(gate_sizes_##first##count##by_value, \
        PUSH(rax) PUSH(rbx) PUSH(r10) PUSH(r11) \
        ".cfi_offset %rbx, -24\n" \
        FIND_ROW(r11) \
        "mov 32(%rsp), %r11\n" \
        "movzwl 3(%r11), %r11d\n" \
        "imul $" TEXT(SHAPE_MIXER) ", %r11d, %r10d\n" \
        ".irp size, " operands "\n" \
        "    add \\size, %r10d\n" \
        "    imul $" TEXT(SHAPE_MIXER) ", %r10d, %r10d\n" \
        ".endr\n" \
        "shr $" TEXT(SHAPE_PLACE_SHIFT) ", %r10d\n" \
        "lea (%r10, %r10, 2), %r10\n" \
        "lea 0x10010(%rax, %r10, 8), %r10\n" \
        "lea " #count " << 16(%r11), %ebx\n" \
        "cmp %ebx, (%r10)\n" \
        "jne 1f\n" \
        ".set .Lsize_at, 4\n" \
        ".irp size, " operands "\n" \
        "    mov \\size, %ebx\n" \
        "    cmp %ebx, .Lsize_at(%r10)\n" \
        "    jne 1f\n" \
        "    .set .Lsize_at, .Lsize_at + 4\n" \
        ".endr\n" \
        "incq 16(%rax, %r11, 8)\n" \
        "incq 16(%r10)\n" \
        RETURN_OR_GO_TO(gate_count_sizes_slowly, POP(r11) POP(r10) \
            POP(rbx) ".cfi_restore %rbx\n" POP(rax)));

SIZE_LAYOUTS(DEFINE_SIZES_GATE)

/* The collector may sample this from outside. Its stack ends here, at a name that survives strip. */
MACHINE_FUNCTION(siteprof_patch_at_start,
    ".cfi_undefined %rip\n"
    PUSH(rax)
    "call loading_prepare\n"
    POP(rax)
    "ret\n");

// clang-format on

const void *gate_for_counting(struct size_arguments sizes)
{
#define ROW(first, count, by_value, operands)                                                      \
    {{first, count, by_value}, gate_sizes_##first##count##by_value},
    static const struct {
        struct size_arguments sizes;
        const void *gate;
    } gates[] = {SIZE_LAYOUTS(ROW)};

    for (size_t i = 0; i < sizeof gates / sizeof *gates; i++) {
        if (gates[i].sizes.first == sizes.first && gates[i].sizes.count == sizes.count
            && gates[i].sizes.by_value == sizes.by_value)
            return gates[i].gate;
    }
    return gate_count;
}

void gates_call_saving_vectors(void (*function)(void))
{
    static char saved[VECTOR_STATE_BYTES] __attribute__((aligned(64)));
    unsigned features = 0;
    unsigned unused;

    __get_cpuid(1, &unused, &unused, &features, &unused);
    if (features & bit_OSXSAVE) {
        __asm__ volatile("xsave64 %0" : "+m"(saved) : "a"(VECTOR_STATE), "d"(0) : "memory");
        function();
        __asm__ volatile("xrstor64 %0" : : "m"(saved), "a"(VECTOR_STATE), "d"(0) : "memory");
    } else {
        __asm__ volatile("fxsave64 %0" : "+m"(saved) : : "memory");
        function();
        __asm__ volatile("fxrstor64 %0" : : "m"(saved) : "memory");
    }
}
