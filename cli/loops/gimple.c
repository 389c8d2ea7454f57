#include "cli/loops/gimple.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

#define FUNCTION_MARK ";; Function "
#define BLOCK_MARK ";;   basic block "
#define HALF_MARK "IMAGPART_EXPR <"
#define BLOCK_NUMBER_MAX 1000000
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$" DIGITS

struct gimple_block {
    long depth;
    bool has_condition;
    bool is_placed; /* its condition has a line, and the next says that it is the one sought */
    bool is_on_line;
    bool follows; /* the sought condition, within its loop; and likewise the next */
    bool precedes;
};

struct gimple_edge {
    size_t from;
    size_t to;
};

struct parser {
    struct gimple_loop *loop;
    const char *place; /* as "heat.c:12:" */
    long line;
    VECTOR(struct gimple_block) blocks; /* by number */
    VECTOR(struct gimple_edge) edges;
    struct statement next; /* what is known of it before its own line */
    bool in_successors;
};

struct lexeme lexeme_next(const char *at)
{
    at += strcspn(at, NAME_CHARACTERS);
    return (struct lexeme){at, strspn(at, NAME_CHARACTERS)};
}

bool lexeme_equals(struct lexeme a, struct lexeme b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.at, b.at, a.length) == 0);
}

bool lexeme_is(struct lexeme lexeme, const char *text)
{
    return lexeme_equals(lexeme, (struct lexeme){text, strlen(text)});
}

/* The length of what stands before `mark` and the digits at its end; or -1. */
static long length_before(struct lexeme lexeme, const char *mark)
{
    size_t length = lexeme.length;

    while (length > 0 && isdigit((unsigned char)lexeme.at[length - 1]))
        length--;
    if (length == lexeme.length || length < strlen(mark)
        || !text_starts_with(lexeme.at + length - strlen(mark), mark))
        return -1;
    return (long)(length - strlen(mark));
}

bool lexeme_is_register(struct lexeme lexeme)
{
    return length_before(lexeme, "_") >= 0;
}

struct lexeme lexeme_variable(struct lexeme lexeme)
{
    static const char result[] = "__result_"; /* gfortran's, before a function's name */
    long length = length_before(lexeme, lexeme_is_register(lexeme) ? "_" : "D.");

    if (length <= 0 || memchr(lexeme.at, '.', (size_t)length))
        return (struct lexeme){lexeme.at, 0};
    if (text_starts_with(lexeme.at, result) && (size_t)length > strlen(result))
        return (struct lexeme){lexeme.at + strlen(result), (size_t)length - strlen(result)};
    return (struct lexeme){lexeme.at, (size_t)length};
}

/* Removes each "[file:line:column] ". */
static void remove_places(char *line)
{
    char *to = line;

    for (const char *at = line; *at;) {
        size_t length = strcspn(at + 1, "[]") + 1;

        if (*at == '[' && text_starts_with(at + length, "] ") && memchr(at, ':', length)
            && isdigit((unsigned char)at[length - 1]))
            at += length + strlen("] ");
        else
            *to++ = *at++;
    }
    *to = '\0';
}

/* Of a statement's first place in the file that is sought; 0 for none. */
static long find_line(const struct parser *parser, const char *text)
{
    size_t length = strcspn(parser->place, ":") + strlen(":");
    const char *place = memmem(text, strlen(text), parser->place, length);

    return place ? strtol(place + length, NULL, 10) : 0;
}

static struct lexeme find_callee(const char *value)
{
    struct lexeme first = lexeme_next(value);
    const char *after = first.at + first.length;

    if (text_starts_with(after, "(D)"))
        after += strlen("(D)");
    if (first.at != value || lexeme_is(first, "if") || lexeme_is(first, "switch"))
        return (struct lexeme){0};
    return text_starts_with(after, " (") || lexeme_is(first, "__asm__") ? first
                                                                        : (struct lexeme){0};
}

static int add_statement(struct parser *parser, char *line)
{
    struct gimple_block *block = &parser->blocks.items[parser->next.block];
    struct statement statement = parser->next;
    const char *place = strstr(line, parser->place);
    bool is_placed = strstr(line, "] if (") != NULL;
    const char *equals;

    remove_places(line);
    statement.text = line + strspn(line, " #");
    equals = strstr(statement.text, " = ");
    statement.value = equals ? equals + strlen(" = ") : statement.text;
    statement.is_phi = text_starts_with(statement.value, "PHI <");
    statement.callee = find_callee(statement.value);
    statement.result = lexeme_next(statement.text);
    if (statement.result.at != statement.text || statement.text + statement.result.length != equals
        || !lexeme_is_register(statement.result))
        statement.result = (struct lexeme){0};
    statement.writes_memory |= equals && statement.result.length == 0;
    if (text_starts_with(statement.text, "if (")) {
        block->has_condition = true;
        block->is_placed = is_placed;
        block->is_on_line = place != NULL;
    }
    parser->next = (struct statement){.block = statement.block};
    return vector_push(&parser->loop->statements, statement);
}

static int reach_block(struct parser *parser, size_t number)
{
    if (number > BLOCK_NUMBER_MAX)
        return -1;
    while (parser->blocks.count <= number) {
        if (vector_push(&parser->blocks, (struct gimple_block){0}) < 0)
            return -1;
    }
    return 0;
}

static int begin_block(struct parser *parser, const char *line)
{
    const char *depth = strstr(line, "loop depth ");
    size_t number = strtoul(line + strlen(BLOCK_MARK), NULL, 10);

    if (!depth || reach_block(parser, number) < 0)
        return -1;
    parser->blocks.items[number].depth = strtol(depth + strlen("loop depth "), NULL, 10);
    parser->next = (struct statement){.block = number};
    parser->in_successors = false;
    return 0;
}

/* Each successor has a line, of which the first is labelled. */
static int read_comment(struct parser *parser, const char *line)
{
    const char *label = strstr(line, "succ:");
    const char *at = label ? label + strlen("succ:") : line + strlen(";;");
    size_t to;

    parser->in_successors |= label != NULL;
    at += strspn(at, " ");
    if (!parser->in_successors || !isdigit((unsigned char)*at))
        return 0;
    to = strtoul(at, NULL, 10);
    if (reach_block(parser, to) < 0)
        return -1;
    return vector_push(&parser->edges, (struct gimple_edge){parser->next.block, to});
}

static int read_line(struct parser *parser, char *line)
{
    const char *text = line + strspn(line, " ");

    if (text_starts_with(line, BLOCK_MARK))
        return begin_block(parser, line);
    if (parser->blocks.count == 0 || !*text)
        return 0;
    if (text_starts_with(line, ";;"))
        return read_comment(parser, line);
    /* A statement's place stands before its use of memory, if it has one. */
    parser->next.in_bounds |= find_line(parser, text) >= parser->line;
    if (strstr(text, "# VUSE <")) {
        parser->next.reads_memory = true;
    } else if (strstr(text, "# .MEM_")) {
        parser->next.writes_memory = strstr(text, " = VDEF <") != NULL;
        parser->next.origin = (struct lexeme){text, (size_t)(strstr(text, "# .MEM_") - text)};
    } else if (!parser->in_successors && !strstr(text, "# DEBUG ")) {
        return add_statement(parser, line);
    }
    return 0;
}

/* Finds the blocks whose condition on the line leaves a loop, and returns how many there are. */
static size_t find_conditions(struct parser *parser, size_t *found)
{
    size_t count = 0;

    for (size_t i = 0; i < parser->edges.count; i++) {
        const struct gimple_edge *edge = &parser->edges.items[i];
        const struct gimple_block *from = &parser->blocks.items[edge->from];

        if (!from->has_condition || parser->blocks.items[edge->to].depth >= from->depth)
            continue;
        parser->loop->has_unplaced_loop |= !from->is_placed;
        if (from->is_on_line) {
            *found = edge->from;
            count++;
        }
    }
    return count;
}

/* The loop is what both follows and precedes its condition, and is at least as deep. */
static void mark_blocks(struct parser *parser, size_t condition)
{
    struct gimple_block *blocks = parser->blocks.items;
    bool grew = true;

    blocks[condition].follows = blocks[condition].precedes = true;
    while (grew) {
        grew = false;
        for (size_t i = 0; i < parser->edges.count; i++) {
            struct gimple_block *from = &blocks[parser->edges.items[i].from];
            struct gimple_block *to = &blocks[parser->edges.items[i].to];

            if (from->depth < blocks[condition].depth || to->depth < blocks[condition].depth)
                continue;
            grew |= (from->follows && !to->follows) || (to->precedes && !from->precedes);
            to->follows |= from->follows;
            from->precedes |= to->precedes;
        }
    }
}

static bool is_in_loop(const struct parser *parser, size_t number)
{
    return parser->blocks.items[number].follows && parser->blocks.items[number].precedes;
}

/* Fails if the loop can be entered at several blocks. */
static int mark_statements(struct parser *parser, size_t condition)
{
    struct gimple_loop *loop = parser->loop;
    size_t head = 0;
    bool has_begun = false;

    mark_blocks(parser, condition);
    loop->innermost = true;
    for (size_t i = 0; i < parser->edges.count; i++) {
        const struct gimple_edge *edge = &parser->edges.items[i];

        if (!is_in_loop(parser, edge->to)) {
            loop->has_other_exit |= is_in_loop(parser, edge->from) && edge->from != condition;
            continue;
        }
        loop->innermost &=
            parser->blocks.items[edge->to].depth == parser->blocks.items[condition].depth;
        if (!is_in_loop(parser, edge->from) && head && head != edge->to)
            return -1;
        head = is_in_loop(parser, edge->from) ? head : edge->to;
    }
    for (size_t i = 0; i < loop->statements.count; i++) {
        struct statement *statement = &loop->statements.items[i];

        statement->in_loop = is_in_loop(parser, statement->block);
        statement->in_head = statement->block == head;
        has_begun |= statement->in_loop;
        statement->in_bounds &= !has_begun && !statement->is_phi;
    }
    return 0;
}

/* Returns how many loops of the function have their condition at the place, or -1. */
static long read_function(struct gimple_loop *loop, const char *text, size_t length,
                          const char *place, long line_number)
{
    struct parser parser = {.loop = loop, .place = place, .line = line_number};
    size_t condition = 0;
    long count = 0;
    char *rest;

    loop->declarations = strndup(text, length);
    rest = loop->function = strndup(text, length);
    /* A dump of a form that is not understood must not read as a loop without effects. */
    if (!loop->declarations || !rest || !strstr(rest, "# VUSE <"))
        return -1;
    for (char *line; count == 0 && (line = strsep(&rest, "\n"));)
        count = read_line(&parser, line);
    if (count == 0)
        count = (long)find_conditions(&parser, &condition);
    if (count == 1 && mark_statements(&parser, condition) < 0)
        count = -1;
    vector_release(&parser.blocks);
    vector_release(&parser.edges);
    return count;
}

int gimple_read_loop(struct gimple_loop *loop, const char *dump, const char *file_name, long line)
{
    const char *start = strstr(dump, FUNCTION_MARK);
    char place[128];

    snprintf(place, sizeof place, "%s:%ld:", file_name, line);
    for (const char *end; start; start = end) {
        struct gimple_loop found = {0};
        size_t length;
        long count = 0;

        end = strstr(start + 1, FUNCTION_MARK);
        length = end ? (size_t)(end - start) : strlen(start);
        if (memmem(start, length, place, strlen(place)))
            count = read_function(&found, start, length, place, line);
        if (count == 1 && !loop->function) {
            *loop = found;
            continue;
        }
        gimple_release(&found);
        if (count != 0)
            return -1;
    }
    return loop->function ? 0 : -1;
}

void gimple_release(struct gimple_loop *loop)
{
    free(loop->function);
    free(loop->declarations);
    vector_release(&loop->statements);
    *loop = (struct gimple_loop){0};
}

bool statement_is_store(const struct statement *statement)
{
    return statement->in_loop && statement->writes_memory && statement->callee.length == 0
           && !strstr(statement->text, "{CLOBBER");
}

size_t gimple_count_stores(const struct gimple_loop *loop)
{
    size_t count = 0;

    for (size_t i = 0; i < loop->statements.count; i++)
        count += statement_is_store(&loop->statements.items[i]);
    return count;
}

/* A macro's stores have one origin, so the halves of a complex number are told by their form. */
static bool stores_are_alike(const struct statement *a, const struct statement *b)
{
    return lexeme_equals(a->origin, b->origin)
           && text_starts_with(a->text, HALF_MARK) == text_starts_with(b->text, HALF_MARK);
}

static size_t count_stores_like(const struct gimple_loop *loop, const struct statement *store)
{
    size_t count = 0;

    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        count += statement_is_store(statement) && stores_are_alike(statement, store);
    }
    return count;
}

bool gimple_has_same_stores(const struct gimple_loop *a, const struct gimple_loop *b)
{
    for (size_t i = 0; i < a->statements.count; i++) {
        const struct statement *store = &a->statements.items[i];

        if (statement_is_store(store) && count_stores_like(a, store) != count_stores_like(b, store))
            return false;
    }
    return gimple_count_stores(a) == gimple_count_stores(b);
}

static bool has_call(const struct gimple_loop *loop, struct lexeme callee)
{
    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        if (statement->in_loop && lexeme_equals(statement->callee, callee))
            return true;
    }
    return false;
}

bool gimple_keeps_calls(const struct gimple_loop *late, const struct gimple_loop *early)
{
    for (size_t i = 0; i < early->statements.count; i++) {
        const struct statement *call = &early->statements.items[i];

        if (call->in_loop && call->writes_memory && call->callee.length > 0
            && !has_call(late, call->callee))
            return false;
    }
    return true;
}

const struct statement *gimple_definition(const struct gimple_loop *loop, struct lexeme name)
{
    for (size_t i = 0; i < loop->statements.count; i++) {
        if (lexeme_equals(loop->statements.items[i].result, name))
            return &loop->statements.items[i];
    }
    return NULL;
}

bool gimple_is_ambiguous(const struct gimple_loop *loop, struct lexeme variable)
{
    struct lexeme first = {0};

    for_each_lexeme(lexeme, loop->declarations)
    {
        if (lexeme_is_register(lexeme) || !lexeme_equals(lexeme_variable(lexeme), variable))
            continue;
        if (first.length > 0 && !lexeme_equals(first, lexeme))
            return true;
        first = lexeme;
    }
    return false;
}
