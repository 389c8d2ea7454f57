#include "sampler/unwind/step.h"

#include "sampler/unwind/expression.h"

static bool find_cfa(struct cursor *cursor, const struct fde *fde, const struct rules *rules,
                     uintptr_t *cfa)
{
    if (rules->cfa_register == CFA_BY_EXPRESSION)
        return expression_evaluate(cfi_expression(fde, rules->cfa_value), cursor, 0, cfa);
    if (!cursor_read_register(cursor, rules->cfa_register, cfa))
        return false;
    *cfa += (uintptr_t)(intptr_t)rules->cfa_value;
    return true;
}

static bool recover_register(struct cursor *cursor, const struct fde *fde,
                             const struct rules *rules, int number, uintptr_t cfa, uintptr_t *value)
{
    int32_t operand = rules->value[number];

    switch (rules->kind[number]) {
    case RULE_UNCHANGED:
        *value = number == REGISTER_SP ? cfa : cursor->value[number];
        return number == REGISTER_SP || ((cursor->known & REGISTERS_PRESERVED) >> number & 1);
    case RULE_AT_OFFSET:
        return memory_read_word(&cursor->memory, cfa + (uintptr_t)(intptr_t)operand, value);
    case RULE_IS_OFFSET:
        *value = cfa + (uintptr_t)(intptr_t)operand;
        return true;
    case RULE_IN_REGISTER:
        return cursor_read_register(cursor, (uint32_t)operand, value);
    case RULE_AT_EXPRESSION:
        return expression_evaluate(cfi_expression(fde, operand), cursor, cfa, value)
               && memory_read_word(&cursor->memory, *value, value);
    case RULE_IS_EXPRESSION:
        return expression_evaluate(cfi_expression(fde, operand), cursor, cfa, value);
    default:
        return false;
    }
}

bool step_by_rules(struct cursor *cursor, const struct fde *fde, const struct rules *rules)
{
    uintptr_t caller[REGISTER_COUNT];
    uint64_t known = 0;
    uintptr_t cfa;

    if (!find_cfa(cursor, fde, rules, &cfa))
        return false;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (recover_register(cursor, fde, rules, number, cfa, &caller[number]))
            known |= REGISTER_BIT(number);
        else
            caller[number] = 0;
    }
    if (!(known >> REGISTER_RETURN & 1) || !(known >> REGISTER_SP & 1))
        return false;
    /* Callers lie higher on the stack, unless a signal handler has a stack of its own. */
    if (!fde->signal_frame && caller[REGISTER_SP] < cursor->value[REGISTER_SP])
        return false;
    for (int number = 0; number < REGISTER_COUNT; number++)
        cursor->value[number] = caller[number];
    cursor->known = known;
    cursor_return(cursor);
    cursor->interrupted = fde->signal_frame;
    return true;
}
