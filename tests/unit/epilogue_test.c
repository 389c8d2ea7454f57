/* Finding a caller by reading the code up to its return. */
#include "sampler/unwind/epilogue.h"
#include "tests/support/analysed.h"

#define STACK_WORDS 2048
#define RBX 3
#define CALLERS_RBX 0x1234
#define CALLERS_FP 0x5678

/* The shape of OpenBLAS's matrix kernels, and then code that must be refused. */
__asm__(".pushsection .rodata\n"
        "    call *%rax\n"
        "after_call: nop; nop; nop; nop; nop; nop; nop\n"
        "    call *%rbx\n"
        "after_older_call: nop; nop; nop; nop; nop; nop; nop\n"
        "after_nothing:\n"
        "kernel: sub $0x20, %rsp\n"
        "    mov %rbx, (%rsp)\n"
        "    mov %rbp, 8(%rsp)\n"
        "    mov %rsp, %rbx\n"
        "    sub $0x800, %rsp\n"
        "    and $-4096, %rsp\n"
        "kernel_loop: vfmadd231pd 0x80(%rsi,%rax,8), %zmm1, %zmm2\n"
        "    vpermpd $0x1b, %ymm0, %ymm1\n"
        "    movabs $0xc3c3c3c3c3c3c3c3, %rbp\n"
        "    jne 1f\n"
        "    jmp 2f\n"
        "1:  jmp kernel_loop\n"
        "2:  mov %rbx, %rsp\n"
        "    mov (%rsp), %rbx\n"
        "    mov 8(%rsp), %rbp\n"
        "    add $0x20, %rsp\n"
        "    ret\n"
        "calling: call kernel; ret\n"
        "endless: jmp endless\n"
        "computed: add %rax, %rsp; ret\n"
        "switching: mov %rdi, %rsp; ret\n"
        "code_end: .zero 16\n"
        ".popsection\n");
extern const char after_call[], after_older_call[], after_nothing[], kernel[], kernel_loop[];
extern const char calling[], endless[], computed[], switching[], code_end[];

static uintptr_t stack[STACK_WORDS];
static uintptr_t *const slot = &stack[STACK_WORDS - 2]; /* of the return address */

/* As on entry, over a stack that is full of old return addresses. */
static struct cursor entering(const char *pc)
{
    struct cursor cursor = {.known = ~0U, .interrupted = true, .memory = MEMORY_UNKNOWN};

    for (size_t i = 0; i < STACK_WORDS; i++)
        stack[i] = (uintptr_t)after_older_call;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        cursor.value[i] = (uintptr_t)slot;
    *slot = (uintptr_t)after_call;
    cursor.value[RBX] = CALLERS_RBX;
    cursor.value[REGISTER_FP] = CALLERS_FP;
    cursor.value[REGISTER_PC] = (uintptr_t)pc;
    return cursor;
}

static bool step(struct cursor *cursor)
{
    return epilogue_step(cursor, (uintptr_t)kernel, (uintptr_t)code_end);
}

static void assert_reaches_caller(struct cursor cursor)
{
    assert_true(step(&cursor));
    assert_int_equal(cursor.value[REGISTER_PC], (uintptr_t)after_call);
    assert_int_equal(cursor.value[REGISTER_SP], (uintptr_t)(slot + 1));
    assert_int_equal(cursor.value[RBX], CALLERS_RBX);
    assert_int_equal(cursor.value[REGISTER_FP], CALLERS_FP);
}

static void the_caller_is_found_before_and_after_the_prologue(void **state)
{
    struct cursor cursor = entering(kernel_loop);

    (void)state;
    slot[-4] = CALLERS_RBX;
    slot[-3] = CALLERS_FP;
    cursor.value[RBX] = (uintptr_t)&slot[-4];
    cursor.value[REGISTER_FP] = 0;
    cursor.value[REGISTER_SP] = (uintptr_t)stack;
    assert_reaches_caller(cursor);
    assert_reaches_caller(entering(kernel));
}

static void what_cannot_be_followed_gives_no_caller(void **state)
{
    const char *const starts[] = {calling, endless, computed, switching, code_end};
    struct cursor cursor;

    (void)state;
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        cursor = entering(starts[i]);
        assert_false(step(&cursor));
    }
    cursor = entering(kernel);
    *slot = (uintptr_t)after_nothing;
    assert_false(step(&cursor));
}

static void any_bytes_are_safe_to_follow(void **state)
{
    static uint8_t code[64 + INSTRUCTION_BYTES_MAX];
    uint64_t seed = 1;
    int found = 0;

    (void)state;
    for (int round = 0; round < 3000; round++) {
        struct cursor cursor = entering((const char *)code);

        for (size_t i = 0; i < sizeof code; i++)
            code[i] = draw(&seed, 16) ? (uint8_t)draw(&seed, 256) : 0xc3;
        if (epilogue_step(&cursor, (uintptr_t)code, (uintptr_t)code + 64)) {
            assert_true(cursor.value[REGISTER_SP] > (uintptr_t)slot);
            found++;
        }
    }
    assert_true(found > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_is_found_before_and_after_the_prologue),
        cmocka_unit_test(what_cannot_be_followed_gives_no_caller),
        cmocka_unit_test(any_bytes_are_safe_to_follow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
