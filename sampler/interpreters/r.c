/* No installed header has these layouts. They have held since R 3.5, and every object's type is
 * checked before it is believed, so another layout gives no frames instead of wrong ones. */
#include "sampler/interpreters/r.h"

#include <string.h>

#include "common/base/text.h"
#include "sampler/arch/machine.h"

#define CONTEXT_FUNCTION 4 /* a bit of its flags */
#define CONTEXTS_MAX 5000
#define ENCLOSURES_MAX 32
#define MAIN_STACK_BYTES_MAX (100 * MIB) /* Linux maps nothing else within 128 MiB of it */
#define IMPORTS_PREFIX "imports:"

enum r_type {
    R_SYMBOL = 1,
    R_LIST = 2,
    R_CLOSURE = 3,
    R_ENVIRONMENT = 4,
    R_CALL = 6,
    R_TEXT = 9,
    R_TEXTS = 16,
};

/* SEXPREC */
struct r_object {
    uint64_t bits;
    uintptr_t attributes;
    uintptr_t collector_links[2];
    union {
        struct {
            uintptr_t head, rest;
        } list;
        struct {
            uintptr_t formals, body, environment;
        } closure;
        struct {
            uintptr_t variables, enclosure;
        } environment;
        struct {
            uintptr_t length, capacity, first;
        } vector;
        uintptr_t symbol_text;
    };
};

/* RCNTXT, from its member callfun on. The chain's link and the flags are at its start. */
#define CONTEXT_CALL_AT 232
struct r_call {
    uintptr_t function;
    uintptr_t caller_environment;
    uintptr_t call;
    uintptr_t environment;
};

/* The addresses of R's variables. */
struct r_runtime {
    uintptr_t context;
    uintptr_t stack_start;
    uintptr_t global_environment;
    uintptr_t base_namespace;
    uintptr_t collecting; /* 0 if it was not found */
} __attribute__((may_alias));

_Static_assert(sizeof(struct r_runtime) <= RUNTIME_DETAIL_WORDS * sizeof(uintptr_t),
               "it is kept in a runtime's details");

struct r_walk {
    struct target *target;
    const struct native_stack *native;
    struct interpreted_stack *stack;
    uintptr_t global_environment;
    uintptr_t base_namespace;
    unsigned host;   /* of the last frame that has one */
    unsigned hosted; /* the frames that have */
};

/* The variable is not exported, but the function that returns it is. */
static uintptr_t find_collecting(struct target *target, const struct exports *exports)
{
    uintptr_t function = exports_find(target, exports, "R_gc_running").start;
    uint8_t code[GETTER_BYTES];

    if (!function || !target->read(target, function, code, sizeof code))
        return 0;
    return machine_getter_variable(code, function);
}

static bool recognise(struct target *target, const struct exports *exports, const char *name,
                      struct runtime *runtime)
{
    struct r_runtime *r = (struct r_runtime *)runtime->details;

    r->context = exports_find(target, exports, "R_GlobalContext").start;
    if (!r->context)
        return false;
    r->stack_start = exports_find(target, exports, "R_CStackStart").start;
    r->global_environment = exports_find(target, exports, "R_GlobalEnv").start;
    r->base_namespace = exports_find(target, exports, "R_BaseNamespace").start;
    r->collecting = find_collecting(target, exports);
    runtime->alone = strcmp(name, "libR.so") == 0 || strcmp(name, "R") == 0;
    runtime->version.major = runtime->version.minor = runtime->version.patch = VERSION_UNTOLD;
    runtime->version.readable = r->stack_start && r->global_environment && r->base_namespace
                                && exports_find(target, exports, "R_new_altrep").start;
    return true;
}

/* A short vector has less than the whole struct, but R's pages go on behind it. */
static bool read_object(const struct r_walk *walk, uintptr_t address, enum r_type type,
                        struct r_object *object)
{
    return walk->target->read(walk->target, address, object, sizeof *object)
           && (object->bits & 0x1f) == type;
}

static bool read_text(const struct r_walk *walk, uintptr_t address, char text[SOURCE_TEXT_BYTES])
{
    struct r_object object;

    if (!read_object(walk, address, R_TEXT, &object) || object.vector.length >= SOURCE_TEXT_BYTES
        || !walk->target->read(walk->target, address + offsetof(struct r_object, vector.first),
                               text, object.vector.length))
        return false;
    text[object.vector.length] = '\0';
    return true;
}

static bool read_symbol(const struct r_walk *walk, uintptr_t address, char text[SOURCE_TEXT_BYTES])
{
    struct r_object symbol;

    return read_object(walk, address, R_SYMBOL, &symbol)
           && read_text(walk, symbol.symbol_text, text);
}

/* For `stats::lm(...)` and `model$fit(...)`. */
static bool read_member(const struct r_walk *walk, uintptr_t address, char name[SOURCE_TEXT_BYTES])
{
    struct r_object part;

    return read_object(walk, address, R_CALL, &part) && read_symbol(walk, part.list.head, name)
           && text_is_one_of(name, "::|:::|$") && read_object(walk, part.list.rest, R_LIST, &part)
           && read_object(walk, part.list.rest, R_LIST, &part)
           && read_symbol(walk, part.list.head, name);
}

/* A function of R's has no name but the one by which it is called. */
static bool read_name(const struct r_walk *walk, uintptr_t address, char name[SOURCE_TEXT_BYTES])
{
    struct r_object call;

    if (!read_object(walk, address, R_CALL, &call))
        return false;
    if (!read_symbol(walk, call.list.head, name) && !read_member(walk, call.list.head, name))
        stpcpy(name, "(anonymous)");
    return true;
}

/* The environment of a package's imports has the name "imports:stats" as its one attribute. */
static const char *read_imports_name(const struct r_walk *walk, const struct r_object *environment,
                                     char text[SOURCE_TEXT_BYTES])
{
    struct r_object part;

    if (read_object(walk, environment->attributes, R_LIST, &part)
        && read_object(walk, part.list.head, R_TEXTS, &part)
        && read_text(walk, part.vector.first, text) && text_starts_with(text, IMPORTS_PREFIX))
        return text + strlen(IMPORTS_PREFIX);
    return "base";
}

/* A package's functions are enclosed by its imports, and those by the namespace of base. */
static const char *find_package(const struct r_walk *walk, uintptr_t address,
                                char text[SOURCE_TEXT_BYTES])
{
    struct r_object environment;

    if (address == walk->base_namespace)
        return "base";
    for (int i = 0; i < ENCLOSURES_MAX && address != walk->global_environment; i++) {
        if (!read_object(walk, address, R_ENVIRONMENT, &environment))
            break;
        address = environment.environment.enclosure;
        if (address == walk->base_namespace)
            return read_imports_name(walk, &environment, text);
    }
    return "";
}

static void add_frame(struct r_walk *walk, const char *name, const char *package)
{
    struct source_function function = {LANGUAGE_R, name, package, 0};
    struct interpreted_stack *stack = walk->stack;

    if (stack->depth == INTERPRETED_FRAMES_MAX)
        stack->whole = false;
    else
        stack->frames[stack->depth++] =
            (struct interpreted_frame){walk->target->frame(walk->target, &function, 0), 0};
}

/* From R 4.4 the context of a call from bytecode is not on the C stack. Such a function is run by
 * the same native frame as its caller, or by one within that. */
static void give_host(struct r_walk *walk, unsigned host)
{
    walk->host = host;
    while (walk->hosted < walk->stack->depth)
        walk->stack->frames[walk->hosted++].host = host;
}

/* A context of eval() or of a handler has no closure, and gets no frame. */
static bool add_call(struct r_walk *walk, uintptr_t context, const struct r_call *call)
{
    char name[SOURCE_TEXT_BYTES];
    char package[SOURCE_TEXT_BYTES];
    unsigned host = native_stack_host(walk->native, walk->host, context);
    struct r_object closure;

    if (!read_object(walk, call->function, R_CLOSURE, &closure))
        return true;
    if (!read_name(walk, call->call, name))
        return false;
    add_frame(walk, name, find_package(walk, closure.closure.environment, package));
    if (host != HOST_NONE)
        give_host(walk, host);
    return true;
}

/* Moves to the next context of a function, from `*context` on. Gives 0 at the chain's end. */
static bool read_call(const struct r_walk *walk, uintptr_t *context, struct r_call *call,
                      unsigned *budget)
{
    uintptr_t head[2];

    for (; *context; *context = head[0]) {
        if (*budget == 0 || !walk->target->read(walk->target, *context, head, sizeof head))
            return false;
        --*budget;
        if (head[1] & CONTEXT_FUNCTION)
            return walk->target->read(walk->target, *context + CONTEXT_CALL_AT, call, sizeof *call);
    }
    return true;
}

/* R evaluates an argument only when it is needed, so in print(solve(m)) it is print() that seems to
 * call solve(). Returns the context of the function in whose text the call stands, 0 for the top
 * level, and else the next one. */
static uintptr_t find_caller(const struct r_walk *walk, uintptr_t context, uintptr_t environment)
{
    uintptr_t next = target_word(walk->target, context);
    unsigned budget = ENCLOSURES_MAX;
    struct r_call call;

    if (environment == walk->global_environment)
        return 0;
    for (context = next; read_call(walk, &context, &call, &budget) && context;
         context = target_word(walk->target, context)) {
        if (call.environment == environment)
            return context;
    }
    return next;
}

static bool add_calls(struct r_walk *walk, uintptr_t context)
{
    unsigned budget = CONTEXTS_MAX;
    struct r_call call;

    while (walk->stack->whole) {
        if (!read_call(walk, &context, &call, &budget))
            return false;
        if (!context)
            break;
        if (!add_call(walk, context, &call))
            return false;
        context = find_caller(walk, context, call.caller_environment);
    }
    return true;
}

/* It stands in place of the outermost of R's own native frames. */
static void add_top_level(struct r_walk *walk, const struct runtime *runtime)
{
    const struct native_stack *native = walk->native;

    for (unsigned i = walk->host; i < native->depth; i++) {
        if (address_range_holds(runtime->code, native->positions[i].pc))
            walk->host = i;
    }
    add_frame(walk, R_TOP_LEVEL, "");
    give_host(walk, native->whole ? walk->host : native->depth);
}

// NOLINTNEXTLINE(readability-non-const-parameter): other readers keep a hint.
static bool walk_frames(struct target *target, const struct runtime *runtime,
                        const struct native_stack *native, uintptr_t *hint,
                        struct interpreted_stack *stack)
{
    const struct r_runtime *r = (const struct r_runtime *)runtime->details;
    struct r_walk walk = {target, native, stack, target_word(target, r->global_environment),
                          .base_namespace = target_word(target, r->base_namespace)};
    int32_t collecting = 0;

    (void)hint;
    /* The contexts are all of one thread. */
    if (native->depth == 0 || !walk.base_namespace
        || target_word(target, r->stack_start) - native->positions[0].sp > MAIN_STACK_BYTES_MAX)
        return false;
    stack->depth = 0;
    stack->whole = true;
    if (r->collecting && target->read(target, r->collecting, &collecting, sizeof collecting)
        && collecting) {
        add_frame(&walk, R_COLLECTING, "base");
        give_host(&walk, 0);
    }
    if (!add_calls(&walk, target_word(target, r->context)))
        return false;
    add_top_level(&walk, runtime);
    return true;
}

const struct interpreter r_interpreter = {recognise, walk_frames};
