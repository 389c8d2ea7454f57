#include "sampler/collector/jit/jit.h"

#include <string.h>

#include "sampler/collector/jit/compiler.h"
#include "sampler/collector/sources/source.h"

/* An era lasts while the lists are read, and another until the next time. */
#define ERAS_PER_READING 2

struct question {
    struct collector *collector;
    struct watch *watch;
    struct compiler *compiler;
    uint64_t address;
    uint32_t era; /* the earliest in which the sample may have been taken */
};

static const struct source_info v8_builtins = {
    "JavaScript",    "(V8 builtins)", "node", "", .role = PROFILE_SOURCE__ROLE__STANDARD,
    .internal = true};

static bool has_compiler(struct watch *watch)
{
    if (!watch->compiler)
        watch->compiler = compiler_create(watch);
    return watch->compiler != NULL;
}

/* Reads the lists, unless that was begun after the sample was taken. */
static bool prepare(struct question *question, uint32_t tag)
{
    struct compiler *compiler;
    bool is_due;

    if (!has_compiler(question->watch))
        return false;
    compiler = question->compiler = question->watch->compiler;
    if (tag) {
        uint32_t age = (jit_era_tag(compiler->era) + JIT_ERA_TAGS - tag) % JIT_ERA_TAGS;

        question->era = (uint32_t)excess(compiler->era, age);
        is_due = age < ERAS_PER_READING || !compiler->read_ns;
    } else {
        question->era = compiler->round_eras[1];
        is_due = compiler->read_ns < question->collector->now_ns;
    }
    if (is_due)
        compiler_catch_up(question->collector, question->watch);
    return true;
}

static uint32_t function_of(const struct question *question, struct code *code)
{
    struct source_info source;

    if (!code || question->era < code->since_era)
        return 0;
    if (code->function)
        return code->function;
    source = (struct source_info){.language = code->origin.language,
                                  .name = code->name,
                                  .library = code->library,
                                  .file = "",
                                  .role = code->origin.role,
                                  .internal = code->origin.internal};
    code->function = source_function(question->collector->state, &source);
    return code->function;
}

static bool can_read_memory(const struct question *question)
{
    return question->watch->remote && !question->watch->ended;
}

static struct code *find_in_perf_map(const struct question *question)
{
    struct compiler *compiler = question->compiler;
    struct code *code = code_map_find(&compiler->perf_map.code, question->address);
    uint64_t mark;

    if (!code || compiler->perf_map.behind)
        return NULL;
    if (!code->mark || code->checked_ns == compiler->read_ns)
        return code;
    mark = compiler_read_mark(question->watch, code->range.start);
    if (mark && mark != code->mark) {
        code_map_remove(&compiler->perf_map.code, code->range);
        return NULL;
    }
    code->checked_ns = compiler->read_ns;
    return code;
}

static struct code *find_listed(const struct question *question)
{
    const struct compiler *compiler = question->compiler;
    struct code *code = code_map_find(&compiler->jitdump.file.code, question->address);

    if (code)
        return compiler->jitdump.file.behind ? NULL : code;
    return find_in_perf_map(question) ?: code_map_find(&compiler->gdb_list.code, question->address);
}

/* For a JVM that has gone: what was there a moment before. */
static struct code *if_recent(const struct question *question, struct code *code)
{
    return code && excess(question->watch->alive_ns, code->checked_ns) <= JVM_TRUST_NS ? code
                                                                                       : NULL;
}

static struct code *note_checked(const struct compiler *compiler, struct code *code)
{
    if (code)
        code->checked_ns = compiler->read_ns;
    return code;
}

/* A JVM that has freed code may have had other code here, which no sample has told of. */
static struct code *add_jvm_code(struct compiler *compiler, struct code_map *map,
                                 struct address_range range, const struct code_name *name)
{
    size_t count = map->count;
    struct code *code;

    if (compiler->jvm_frees_code)
        map->doubt_era = map->next_era;
    code = code_map_add(map, range, name);
    compiler->jvm_frees_code |= map->count <= count;
    return note_checked(compiler, code);
}

/* What comes next may have the same name and size, with any other code in between. */
static void forget_jvm_code(struct compiler *compiler, struct code_map *map, struct code *code)
{
    if (!code)
        return;
    code_map_remove(map, code->range);
    compiler->jvm_frees_code = true;
}

static struct code *find_jvm_blob(const struct question *question)
{
    struct compiler *compiler = question->compiler;
    struct code *code = code_map_find(&compiler->jvm_blobs, question->address);
    struct hotspot_blob blob;
    struct code_name name;

    if (!can_read_memory(question))
        return if_recent(question, code);
    if (code && code->checked_ns == compiler->read_ns)
        return code;
    if (!hotspot_find_blob(&compiler->jvm, question->address, &blob))
        return NULL;
    if (code && code->mark == blob.mark)
        return note_checked(compiler, code);
    forget_jvm_code(compiler, &compiler->jvm_blobs, code);
    if (!hotspot_name_blob(&compiler->jvm, &blob, &name))
        return NULL;
    code = add_jvm_code(compiler, &compiler->jvm_blobs, blob.range, &name);
    if (code)
        code->mark = blob.mark;
    return code;
}

/* A method has no serial number, so its name may leave an address and come back between two
 * readings. An address that has changed hands is not believed again. */
static struct code *find_jvm_method(const struct question *question)
{
    struct compiler *compiler = question->compiler;
    struct code *code = code_map_find(&compiler->jvm_methods, question->address);
    struct address_range range = {question->address, question->address + 1};
    struct code_name name;

    if (!can_read_memory(question))
        return if_recent(question, code);
    if (code && code->checked_ns == compiler->read_ns)
        return code;
    if (!hotspot_name_method(&compiler->jvm, question->address, &name))
        return NULL;
    if (!code)
        return add_jvm_code(compiler, &compiler->jvm_methods, range, &name);
    if (strcmp(code->name, name.function) != 0) {
        code->since_era = UINT32_MAX;
        compiler->jvm_frees_code = true;
    }
    return note_checked(compiler, code);
}

uint32_t jit_function_at(struct collector *collector, struct watch *watch, uint64_t address,
                         uint32_t tag)
{
    struct question question = {collector, watch, .address = address};
    struct code *code;

    if (!address || !prepare(&question, tag))
        return 0;
    code = find_listed(&question);
    if (!code && question.compiler->jvm_is_readable)
        code = find_jvm_blob(&question);
    if (!code && compiler_has_builtins_at(watch, address))
        return source_function(collector->state, &v8_builtins);
    question.compiler->has_missed |= !code;
    return function_of(&question, code);
}

uint32_t jit_java_method(struct collector *collector, struct watch *watch, uint64_t method,
                         uint32_t tag)
{
    struct question question = {collector, watch, .address = method};

    if (!prepare(&question, tag) || !question.compiler->jvm_is_readable)
        return 0;
    return function_of(&question, find_jvm_method(&question));
}

void jit_end_round(struct watch *watch, uint64_t now_ns)
{
    struct compiler *compiler = watch->compiler;

    if (!compiler)
        return;
    compiler->round_eras[1] = compiler->round_eras[0];
    compiler->round_eras[0] = compiler->era;
    compiler->round_ns = now_ns;
}

void jit_hold_files(struct collector *collector, struct watch *watch)
{
    if (has_compiler(watch))
        compiler_catch_up(collector, watch);
}

void jit_release(struct watch *watch)
{
    compiler_destroy(watch->compiler);
    watch->compiler = NULL;
}
