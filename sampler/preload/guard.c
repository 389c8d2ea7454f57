#include "sampler/preload/guard.h"

#include <sys/mman.h>

#include "sampler/preload/next.h"
#include "sampler/unwind/memory.h"
#include "sampler/unwind/object.h"

#define JUMP_WORDS 5 /* of __builtin_setjmp, which no sanitizer interposes */

struct extent {
    uintptr_t start;
    size_t size;
};

static struct extent watched[GUARDED_SLOT];
LARGE_VARIABLE static struct address_range addon_code[GUARDED_SLOT];
static _Atomic bool has_handler;

static THREAD_LOCAL struct extent watched_slot;
static THREAD_LOCAL void **volatile recovery;
static THREAD_LOCAL volatile bool known_unblocked;

void guard_note_handler(int number, bool catches)
{
    if (number == SIGSEGV)
        has_handler = catches;
}

bool guard_has_handler(void)
{
    return has_handler;
}

void guard_doubt_mask(void)
{
    known_unblocked = false;
}

bool guard_check_surely(const uint64_t *mark, uint64_t value)
{
    return kernel_can_write(mark) && guard_load(mark) == value;
}

bool guard_check(const uint64_t *mark, uint64_t value)
{
    if (has_handler && !known_unblocked)
        known_unblocked = !(kernel_change_mask(SIG_BLOCK, 0) & FAULT_SIGNAL_BITS);
    if (has_handler && known_unblocked)
        return guard_load(mark) == value;
    return guard_check_surely(mark, value);
}

void guard_watch(enum guarded which, const void *start, size_t size)
{
    struct extent *extent = which == GUARDED_SLOT ? &watched_slot : &watched[which];

    *extent = (struct extent){(uintptr_t)start, size};
}

bool guard_run(void (*work)(void *argument), void *argument)
{
    void **outer = recovery;
    void *jump[JUMP_WORDS];

    if (__builtin_setjmp(jump)) {
        recovery = outer;
        return false;
    }
    recovery = jump;
    work(argument);
    recovery = outer;
    return true;
}

static void abandon_work(void)
{
    __builtin_longjmp(recovery, 1);
}

bool guard_watches(uintptr_t address)
{
    for (int i = 0; i < GUARDED_SLOT; i++) {
        if (address - watched[i].start < watched[i].size)
            return true;
    }
    return address - watched_slot.start < watched_slot.size;
}

void guard_add_code(enum guarded which, struct address_range code)
{
    addon_code[which] = code;
}

static bool is_addon_code(uintptr_t pc)
{
    for (int i = GUARDED_FIRST_ADDON; i < GUARDED_SLOT; i++) {
        if (address_range_holds(addon_code[i], pc))
            return true;
    }
    return false;
}

/* Private memory takes the place of a page that is unmapped, or that its file has lost. */
static bool mend_page(int number, uintptr_t address)
{
    const int access = PROT_READ | PROT_WRITE;
    int placing = number == SIGBUS ? MAP_FIXED : MAP_FIXED_NOREPLACE;
    uintptr_t page = address & -MEMORY_PAGE;
    long result;

    if (number == SIGSEGV && RAW_SYSCALL(SYS_mprotect, page, MEMORY_PAGE, access) == 0)
        return true;
    result = RAW_SYSCALL(SYS_mmap, page, MEMORY_PAGE, access, MAP_PRIVATE | MAP_ANONYMOUS | placing,
                         -1, 0);
    return result == (long)page || result == -EEXIST;
}

/* One that was sent, and came in during a sample, waits until the sample is over. Only a sample has
 * this mask: libc lets no program block the signals that it keeps for itself. */
static bool put_off(siginfo_t *info, ucontext_t *context)
{
    if ((context->uc_sigmask.__val[0] | UNBLOCKABLE_SIGNAL_BITS) != GUARD_SAMPLE_MASK)
        return false;
    kernel_block_all();
    context->uc_sigmask.__val[0] |= SIGNAL_BIT(info->si_signo);
    kernel_send_again(info);
    return true;
}

bool guard_catch(int number, siginfo_t *info, ucontext_t *context)
{
    bool in_own_code =
        object_is_own_code(machine_pc(context)) || is_addon_code(machine_pc(context));
    uintptr_t address = (uintptr_t)info->si_addr;

    if (!(SIGNAL_BIT(number) & FAULT_SIGNAL_BITS))
        return false;
    if (info->si_code <= 0)
        return put_off(info, context);
    if (in_own_code && machine_skip_marked_load(context))
        return true;
    if (!recovery)
        return in_own_code && guard_watches(address) && mend_page(number, address);
    machine_return_into(context, abandon_work);
    return true;
}
