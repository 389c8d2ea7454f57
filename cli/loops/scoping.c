#include "cli/loops/scoping.h"

#include <stdio.h>
#include <string.h>

#include "cli/loops/addresses.h"
#include "cli/loops/bounds.h"
#include "cli/loops/scalars.h"
#include "cli/loops/subscripts.h"
#include "common/base/text.h"

#define TRACED_STEPS_MAX 32
#define UNSCOPED "' not specified in enclosing"

#define CARRIED "an iteration may use the value that an earlier one left in it"
#define OUTLIVES "its last value is used after the loop"
#define AMBIGUOUS "the function has several variables of that name"
#define IN_BOUNDS "it is assigned in the loop, whose bounds use it"
#define OVERLAPS "it is written, and gcc cannot prove that no two iterations touch the same place"

struct inquiry {
    struct scoping *scoping;
    const struct compilation *compilation;
    enum language language;
    long line;
    struct gimple_loop loop;
    struct trial trial;
    bool out_of_memory;
};

static struct scoped_variable *find_variable(const struct scoping *scoping, struct lexeme name)
{
    for (size_t i = 0; i < scoping->variables.count; i++) {
        if (lexeme_is(name, scoping->variables.items[i].name))
            return &scoping->variables.items[i];
    }
    return NULL;
}

static void set_scope(struct inquiry *inquiry, struct lexeme name, enum scope scope,
                      const char *detail)
{
    struct scoped_variable *known = find_variable(inquiry->scoping, name);
    struct scoped_variable added = {.scope = scope, .detail = detail};

    if (known) {
        known->scope = scope;
        known->detail = detail;
        return;
    }
    added.needs_clause = scope == SCOPE_SHARED;
    snprintf(added.name, sizeof added.name, "%.*s", (int)name.length, name.at);
    text_make_printable(added.name, sizeof added.name);
    inquiry->out_of_memory |= vector_push(&inquiry->scoping->variables, added) < 0;
}

static void set_obstacle(struct inquiry *inquiry, struct phrase obstacle)
{
    if (!*inquiry->scoping->obstacle.text)
        inquiry->scoping->obstacle = obstacle;
}

/* Under default(none) gcc names each variable that needs a clause. They begin as shared. Any other
 * error means that OpenMP does not take such a loop. */
static int list_variables(struct inquiry *inquiry, struct error *err)
{
    const char *directive = inquiry->language == LANGUAGE_C
                                ? "#pragma omp parallel for default(none) " SUBSCRIPTS_CLAUSE
                                : "!$omp parallel do default(none) " SUBSCRIPTS_CLAUSE;

    if (compilation_try(inquiry->compilation, inquiry->line, directive, &inquiry->trial, err) < 0)
        return -1;
    for (const char *at = inquiry->trial.messages.data; strcasestr(at, "error: ");) {
        struct lexeme name;

        at = compiler_error(at);
        name = lexeme_next(at);
        if (text_starts_with(name.at + name.length, UNSCOPED))
            set_scope(inquiry, name, SCOPE_SHARED, NULL);
        else if (!text_starts_with(at, "enclosing '"))
            return error_set(err, "OpenMP does not take this loop as it stands (%.*s)",
                             (int)strcspn(at, "\n"), at);
    }
    return 0;
}

static void scope_assigned(struct inquiry *inquiry, struct lexeme name, struct scalar_use use)
{
    if (gimple_is_ambiguous(&inquiry->loop, name))
        set_scope(inquiry, name, SCOPE_UNPROVED, AMBIGUOUS);
    else if (bounds_name(inquiry->trial.parse.data, inquiry->language, name))
        set_scope(inquiry, name, SCOPE_UNPROVED, IN_BOUNDS);
    else if (use.reduction)
        set_scope(inquiry, name, SCOPE_REDUCTION, use.reduction);
    else if (use.outlives || use.is_carried)
        set_scope(inquiry, name, SCOPE_UNPROVED, use.is_carried ? CARRIED : OUTLIVES);
    else
        set_scope(inquiry, name, SCOPE_PRIVATE, NULL);
}

static void scope_listed(struct inquiry *inquiry)
{
    const struct scoping *scoping = inquiry->scoping;

    for (size_t i = 0; i < scoping->variables.count; i++) {
        const char *text = scoping->variables.items[i].name;
        struct lexeme name = {text, strlen(text)};
        struct scalar_use use = scalar_use_of(&inquiry->loop, name);

        if (use.assignments > 0)
            scope_assigned(inquiry, name, use);
    }
}

static void check_bounds(struct inquiry *inquiry)
{
    const struct gimple_loop *loop = &inquiry->loop;
    bool has_effect = bounds_write_memory(loop);

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        has_effect |= statement->in_bounds && statement->result.length > 0
                      && find_variable(inquiry->scoping, lexeme_variable(statement->result));
    }
    if (has_effect)
        set_obstacle(inquiry, phrase("working out its bounds may have an effect, which each "
                                     "thread would repeat; put them into variables first"));
    if (inquiry->language == LANGUAGE_C && bounds_may_wrap(inquiry->trial.parse.data))
        set_obstacle(
            inquiry,
            phrase("its index may wrap around; OpenMP needs a step up to a < or down to a >"));
}

/* What needs no clause is private by OpenMP's rules. That is right for the index, which has its PHI
 * and its step, and for what is new in each iteration. gfortran also counts in one of its own. */
static void check_unlisted(struct inquiry *inquiry)
{
    size_t indexes = 0;

    for (size_t i = 0; i < inquiry->loop.statements.count; i++) {
        const struct statement *statement = &inquiry->loop.statements.items[i];
        struct lexeme name = lexeme_variable(statement->result);
        struct scalar_use use;

        if (!statement->in_loop || statement->result.length == 0
            || find_variable(inquiry->scoping, name))
            continue;
        if (name.length == 0) {
            if (statement->is_phi && statement->in_head && !text_starts_with(name.at, "countm1."))
                set_obstacle(inquiry, phrase("it carries a value from one iteration to the next"));
            continue;
        }
        use = scalar_use_of(&inquiry->loop, name);
        indexes += statement->is_phi && statement->in_head;
        if (use.outlives)
            set_scope(inquiry, name, SCOPE_UNPROVED, OUTLIVES);
        else if (use.is_carried && (use.assignments != 2 || indexes > 1))
            set_scope(inquiry, name, SCOPE_UNPROVED, CARRIED);
        else if (!use.is_carried && bounds_name(inquiry->trial.parse.data, inquiry->language, name))
            set_scope(inquiry, name, SCOPE_UNPROVED, IN_BOUNDS);
    }
    if (indexes == 0)
        set_obstacle(inquiry, phrase("its index is not a plain local variable, or outlives it"));
}

/* The first name in a text that stands for a variable. Types stand in parentheses, as may one. */
static struct lexeme first_operand(const char *text)
{
    struct lexeme first = lexeme_next(text);
    bool has_type = *text == '(' || lexeme_is(first, "MEM");

    for (struct lexeme lexeme = first; has_type && lexeme.length > 0;
         lexeme = lexeme_after(lexeme)) {
        if (lexeme_is_register(lexeme))
            return lexeme;
    }
    return first;
}

/* Follows an address back to the array or pointer that it comes from. Only messages rest on it. */
static struct lexeme stored_variable(const struct inquiry *inquiry, const struct statement *store)
{
    struct lexeme at = first_operand(store->text);

    for (int step = 0; step < TRACED_STEPS_MAX; step++) {
        struct lexeme stem = {at.at, strcspn(at.at, ". ;")}; /* gfortran's a.0 is of a */
        const struct statement *definition = gimple_definition(&inquiry->loop, at);

        if (stem.length > 1 && stem.length < at.length && stem.at[stem.length - 1] == 'D')
            return (struct lexeme){stem.at, stem.length - 1};
        if (find_variable(inquiry->scoping, stem))
            return stem;
        if (!definition || find_variable(inquiry->scoping, lexeme_variable(at))
            || definition->is_phi)
            break;
        at = first_operand(definition->value);
    }
    return lexeme_variable(at);
}

/* gcc says so on the line of the loop's condition, but of the loop that its optimizer left. */
static bool gcc_proves_independence(const struct inquiry *inquiry)
{
    const struct compilation *compilation = inquiry->compilation;
    const char *verdict = inquiry->loop.innermost ? " parallelizing inner" : " parallelizing outer";
    struct phrase place = phrase("/%s:%ld:", compilation->copy_name, inquiry->line);
    struct gimple_loop late = {0};
    bool proved = false;

    for (const char *at = compilation->messages.data; (at = strstr(at, place.text)); at++)
        proved |= memmem(at, strcspn(at, "\n"), verdict, strlen(verdict)) != NULL;
    proved =
        proved
        && gimple_read_loop(&late, compilation->late.data, compilation->copy_name, inquiry->line)
               == 0
        && !late.has_unplaced_loop && late.innermost == inquiry->loop.innermost
        && gimple_has_same_stores(&late, &inquiry->loop)
        && gimple_keeps_calls(&late, &inquiry->loop);
    gimple_release(&late);
    return proved;
}

/* At this stage gcc has not yet seen which of the file's own functions have no effects. */
static bool check_calls(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->loop.statements.count; i++) {
        const struct statement *statement = &inquiry->loop.statements.items[i];
        struct lexeme name = lexeme_variable(statement->callee);

        if (!statement->in_loop || statement->callee.length == 0
            || (!statement->reads_memory && !statement->writes_memory))
            continue;
        name = name.length > 0 ? name : statement->callee;
        set_obstacle(inquiry,
                     phrase("it calls %.*s, which may read or change what iterations share",
                            (int)name.length, name.at));
        return false;
    }
    return true;
}

static void check_memory(struct inquiry *inquiry)
{
    const struct gimple_loop *loop = &inquiry->loop;
    bool by_gcc;

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        if (statement->in_loop && !strstr(statement->text, "{CLOBBER")
            && (strstr(statement->text, "{v}") || lexeme_is(statement->callee, "__asm__")))
            set_obstacle(inquiry, phrase("it has something volatile, or assembly"));
    }
    by_gcc = gcc_proves_independence(inquiry) && !addresses_may_meet(loop);
    if (by_gcc
        && (gimple_count_stores(loop) == 0 || !bounds_read_elements(loop, inquiry->language)))
        return;
    if (check_calls(inquiry) && subscripts_prove_independence(inquiry->trial.parse.data, loop))
        return;
    if (by_gcc) {
        set_obstacle(inquiry, phrase("its bounds come from memory that it may write; put them "
                                     "into variables first"));
        return;
    }
    for (size_t i = 0; i < loop->statements.count; i++) {
        struct lexeme name;

        if (!statement_is_store(&loop->statements.items[i]))
            continue;
        name = stored_variable(inquiry, &loop->statements.items[i]);
        if (name.length > 0)
            set_scope(inquiry, name, SCOPE_UNPROVED, OVERLAPS);
        else
            set_obstacle(inquiry, phrase("gcc cannot prove that its stores do not overlap"));
    }
}

static int inquire(struct inquiry *inquiry, struct error *err)
{
    const struct compilation *compilation = inquiry->compilation;

    if (list_variables(inquiry, err) < 0)
        return -1;
    if (gimple_read_loop(&inquiry->loop, compilation->early.data, compilation->copy_name,
                         inquiry->line)
        < 0)
        return error_set(err, "gcc does not find exactly one loop on that line");
    if (inquiry->loop.has_other_exit)
        set_obstacle(inquiry, phrase("an iteration may end it early, as by exit, stop or assert"));
    scope_listed(inquiry);
    check_bounds(inquiry);
    check_unlisted(inquiry);
    check_memory(inquiry);
    return inquiry->out_of_memory ? error_set(err, "out of memory") : 0;
}

int scoping_find(struct scoping *scoping, const struct compilation *compilation, long line,
                 struct error *err)
{
    struct inquiry inquiry = {.scoping = scoping,
                              .compilation = compilation,
                              .language = language_of(compilation->path),
                              .line = line};
    int result = inquire(&inquiry, err);

    gimple_release(&inquiry.loop);
    trial_release(&inquiry.trial);
    return result;
}
