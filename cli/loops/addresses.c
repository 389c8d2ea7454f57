#include "cli/loops/addresses.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* How a value changes with the index of the loop, or of one within it. The later prevails. */
enum motion {
    MOTION_NONE,
    MOTION_WITH_INDEX,
    MOTION_BY_UNKNOWN_STEP,
};

/* Of the registers from `text` to `end`. `motions` has one for each statement. */
static enum motion motion_of(const struct gimple_loop *loop, const enum motion *motions,
                             const char *text, const char *end)
{
    enum motion most = MOTION_NONE;

    for (struct lexeme name = lexeme_next(text); name.at < end; name = lexeme_after(name)) {
        const struct statement *definition =
            lexeme_is_register(name) ? gimple_definition(loop, name) : NULL;

        if (definition && motions[definition - loop->statements.items] > most)
            most = motions[definition - loop->statements.items];
    }
    return most;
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

static enum motion motion_of_result(const struct gimple_loop *loop, const enum motion *motions,
                                    const struct statement *statement)
{
    enum motion motion = motion_of(loop, motions, statement->value, strchr(statement->value, '\0'));

    if (statement->is_phi && !statement->in_head && !steps_by_constant(loop, statement))
        return MOTION_BY_UNKNOWN_STEP;
    if (statement->is_phi && (statement->in_head || motion == MOTION_NONE))
        return MOTION_WITH_INDEX;
    return motion != MOTION_NONE && multiplies_variables(statement->value) ? MOTION_BY_UNKNOWN_STEP
                                                                           : motion;
}

/* Returns whether it found anything new. */
static bool spread_motions(const struct gimple_loop *loop, enum motion *motions)
{
    bool grew = false;

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];
        enum motion motion;

        if (!statement->in_loop || statement->result.length == 0)
            continue;
        motion = motion_of_result(loop, motions, statement);
        grew |= motion != motions[i];
        motions[i] = motion;
    }
    return grew;
}

/* gcc writes MEM for memory that is used as another type than its pointer's. */
static bool may_meet_itself(const struct gimple_loop *loop, const enum motion *motions,
                            const struct statement *store)
{
    return lexeme_is(lexeme_next(store->text), "MEM")
           || motion_of(loop, motions, store->text, store->value) != MOTION_WITH_INDEX;
}

bool addresses_may_meet(const struct gimple_loop *loop)
{
    enum motion *motions = calloc(loop->statements.count + 1, sizeof *motions);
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
