#include "cli/loops/addresses.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* How a value changes from one iteration to the next, as a set of these. */
enum motion {
    MOTION_WITH_INDEX = 1,
    MOTION_WITH_MORE = 2, /* an inner loop's index, or a second term that may cancel the first */
    MOTION_BY_UNKNOWN_STEP = 4,
};

/* Of the registers in a text. */
struct operands {
    unsigned motion;
    size_t moving;
    bool has_index_alone;
};

/* `motions` has one for each statement. */
static struct operands read_operands(const struct gimple_loop *loop, const unsigned *motions,
                                     const char *text, const char *end)
{
    struct operands operands = {0};

    for (struct lexeme name = lexeme_next(text); name.at < end; name = lexeme_after(name)) {
        const struct statement *definition =
            lexeme_is_register(name) ? gimple_definition(loop, name) : NULL;
        unsigned motion = definition ? motions[definition - loop->statements.items] : 0;

        operands.motion |= motion;
        operands.moving += motion != 0;
        operands.has_index_alone |= motion == MOTION_WITH_INDEX;
    }
    return operands;
}

static bool multiplies_variables(const char *value)
{
    const char *sign = strstr(value, " * ");

    return sign && lexeme_is_register(lexeme_next(value)) && lexeme_is_register(lexeme_next(sign));
}

/* Whether the PHI is an inner loop's index, to which a number is added. */
static bool steps_by_constant(const struct gimple_loop *loop, const struct statement *phi)
{
    for_each_lexeme(lexeme, phi->value)
    {
        const struct statement *step = gimple_definition(loop, lexeme);
        struct lexeme first = lexeme_next(step ? step->value : "");

        if (lexeme_equals(first, phi->result) && text_starts_with(first.at + first.length, " + ")
            && !lexeme_is_register(lexeme_after(first)))
            return true;
    }
    return false;
}

static unsigned motion_of_result(const struct gimple_loop *loop, const unsigned *motions,
                                 const struct statement *statement)
{
    struct operands operands =
        read_operands(loop, motions, statement->value, strchr(statement->value, '\0'));

    if (statement->is_phi && statement->in_head)
        return MOTION_WITH_INDEX;
    if (statement->is_phi && !steps_by_constant(loop, statement))
        return operands.motion | MOTION_BY_UNKNOWN_STEP;
    if (statement->is_phi)
        return operands.motion | MOTION_WITH_MORE;
    if (operands.moving > 0 && multiplies_variables(statement->value))
        return operands.motion | MOTION_BY_UNKNOWN_STEP;
    return operands.moving > 1 ? operands.motion | MOTION_WITH_MORE : operands.motion;
}

/* Returns whether it found anything new. */
static bool spread_motions(const struct gimple_loop *loop, unsigned *motions)
{
    bool grew = false;

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];
        unsigned motion;

        if (!statement->in_loop || statement->result.length == 0)
            continue;
        motion = motion_of_result(loop, motions, statement);
        grew |= motion != motions[i];
        motions[i] = motion;
    }
    return grew;
}

/* gcc writes MEM for memory that is used as another type than its pointer's. */
static bool may_meet_itself(const struct gimple_loop *loop, const unsigned *motions,
                            const struct statement *store)
{
    struct operands address = read_operands(loop, motions, store->text, store->value);

    return lexeme_is(lexeme_next(store->text), "MEM") || !address.has_index_alone
           || (address.motion & MOTION_BY_UNKNOWN_STEP);
}

bool addresses_may_meet(const struct gimple_loop *loop)
{
    unsigned *motions = calloc(loop->statements.count + 1, sizeof *motions);
    bool may_meet = !motions;

    while (motions && spread_motions(loop, motions))
        continue;
    for (size_t i = 0; !may_meet && i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        may_meet = statement_is_store(statement) && may_meet_itself(loop, motions, statement);
    }
    free(motions);
    return may_meet;
}
