#include "cli/loops/scalars.h"

#include <string.h>

#include "common/base/text.h"

#define CHAIN_MAX 256

/* The values that are made from the one with which an iteration begins. */
struct chain {
    struct lexeme variable;
    struct lexeme names[CHAIN_MAX];
    size_t count;
    const char *operation;
};

static bool assigns(const struct statement *statement, struct lexeme variable)
{
    return statement->in_loop && statement->result.length > 0
           && lexeme_equals(lexeme_variable(statement->result), variable);
}

/* A store's address stands before its " = ". */
static const char *operands_of(const struct statement *statement)
{
    return statement->result.length > 0 ? statement->value : statement->text;
}

static bool is_used(const struct gimple_loop *loop, struct lexeme name, bool in_loop)
{
    for (size_t i = 0; i < loop->statements.count; i++) {
        if (loop->statements.items[i].in_loop != in_loop)
            continue;
        for_each_lexeme(lexeme, operands_of(&loop->statements.items[i]))
        {
            if (lexeme_equals(lexeme, name))
                return true;
        }
    }
    return false;
}

static bool is_in_chain(const struct chain *chain, struct lexeme name)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (lexeme_equals(chain->names[i], name))
            return true;
    }
    return false;
}

static size_t count_uses(const struct chain *chain, const struct statement *statement)
{
    size_t count = 0;

    for_each_lexeme(lexeme, operands_of(statement)) count += is_in_chain(chain, lexeme);
    return count;
}

static bool grow_chain(struct chain *chain, const struct gimple_loop *loop)
{
    for (size_t before = 0; before < chain->count;) {
        before = chain->count;
        for (size_t i = 0; i < loop->statements.count; i++) {
            const struct statement *statement = &loop->statements.items[i];

            if (!statement->in_loop || statement->result.length == 0
                || is_in_chain(chain, statement->result) || count_uses(chain, statement) == 0)
                continue;
            if (chain->count == CHAIN_MAX)
                return false;
            chain->names[chain->count++] = statement->result;
        }
    }
    return true;
}

/* What a statement with one operand in the chain does to that: "" for a copy, and NULL for anything
 * that no reduction may do. */
static const char *operation_of(const struct chain *chain, const char *value)
{
    struct lexeme first = lexeme_next(value);
    const char *sign = strchr(value, ' ');

    if (text_starts_with(value, "MAX_EXPR <") || text_starts_with(value, "fmaxD."))
        return "max";
    if (text_starts_with(value, "MIN_EXPR <") || text_starts_with(value, "fminD."))
        return "min";
    if (first.at != value)
        return NULL;
    if (!sign)
        return strcmp(value + first.length, ";") == 0 ? "" : NULL;
    if (text_starts_with(sign, " + ")
        || (text_starts_with(sign, " - ") && is_in_chain(chain, first)))
        return "+";
    return text_starts_with(sign, " * ") ? "*" : NULL;
}

static size_t count_arguments(const char *phi)
{
    size_t count = 1;

    for (; (phi = strchr(phi, ',')); phi++)
        count++;
    return count;
}

static bool keeps_reduction(struct chain *chain, const struct statement *statement)
{
    size_t uses = count_uses(chain, statement);
    const char *operation;

    if (uses == 0)
        return !assigns(statement, chain->variable);
    if (statement->result.length == 0 || statement->reads_memory
        || (lexeme_variable(statement->result).length > 0 && !assigns(statement, chain->variable)))
        return false;
    if (statement->is_phi)
        return statement->in_head || uses == count_arguments(statement->value);
    operation = uses == 1 ? operation_of(chain, statement->value) : NULL;
    if (operation && *operation && !chain->operation)
        chain->operation = operation;
    return operation && (!*operation || strcmp(operation, chain->operation) == 0);
}

static const char *find_reduction(const struct gimple_loop *loop, const struct statement *phi)
{
    struct chain chain = {lexeme_variable(phi->result), {phi->result}, 1, NULL};

    if (!grow_chain(&chain, loop))
        return NULL;
    for (size_t i = 0; i < loop->statements.count; i++) {
        if (loop->statements.items[i].in_loop
            && !keeps_reduction(&chain, &loop->statements.items[i]))
            return NULL;
    }
    return chain.operation;
}

struct scalar_use scalar_use_of(const struct gimple_loop *loop, struct lexeme variable)
{
    struct scalar_use use = {0};

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        if (!assigns(statement, variable))
            continue;
        use.assignments++;
        use.outlives |= is_used(loop, statement->result, false);
        if (statement->is_phi && statement->in_head && is_used(loop, statement->result, true)) {
            use.reduction = use.is_carried ? NULL : find_reduction(loop, statement);
            use.is_carried = true;
        }
    }
    return use;
}
