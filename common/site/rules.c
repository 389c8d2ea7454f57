#include "common/site/rules.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/base/vector.h"

#define BLANKS " \t"
#define ADVICE_BYTES_MAX 300
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The assembler embeds the file, so that no program has to find it. */
__asm__(".pushsection .rodata\n"
        ".hidden siteprof_default_rules\n"
        "siteprof_default_rules:\n"
        ".incbin \"common/site/default.rules\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char siteprof_default_rules[];

enum subject {
    SUBJECT_PLUMBING,
    SUBJECT_PROGRAM,
    SUBJECT_STARTUP,
    SUBJECT_LIBRARY,
    SUBJECT_PACKAGE,
    SUBJECT_FUNCTION,
    SUBJECT_FORMATTING,
    SUBJECT_RENAME,
    SUBJECT_RUNTIME,
    SUBJECT_GARBAGE,
    SUBJECT_COMPILER,
    SUBJECT_ALLOCATOR,
    SUBJECT_COUNT
};

/* Up to eight characters that a pattern begins with, which tell most names from it at one stroke.
 */
struct opening {
    uint64_t characters;
    uint64_t mask;
};

struct rule {
    enum subject subject;
    enum group group;
    const char *library; /* a pattern, where names_library() */
    const char *shown;   /* for SUBJECT_RENAME */
    const char *pattern;
    struct opening opening; /* of `pattern` */
};

struct rules {
    struct buffer site_text; /* the patterns point into the two texts */
    struct buffer default_text;
    VECTOR(struct rule) by_subject[SUBJECT_COUNT];
    const char *advice[FINDING_COUNT];
};

static const char *const group_names[GROUP_COUNT] = {
    "USER",  "MPI",  "OMP",    "BLAS", "FFT", "MATH", "IO",  "COMPRESS",
    "PETSC", "HEAP", "PYTHON", "CUDA", "HIP", "NCCL", "ETC",
};

const char *group_name(enum group group)
{
    return group_names[group];
}

static const char *const finding_names[FINDING_COUNT] = {
    [FINDING_MEMORY_NEAR_LIMIT] = "memory-near-limit",
    [FINDING_HEAP_GROWTH] = "heap-growth",
    [FINDING_OVERSUBSCRIPTION] = "oversubscription",
    [FINDING_SLOW_NODE] = "slow-node",
    [FINDING_RANK_IMBALANCE] = "rank-imbalance",
    [FINDING_COUPLED_IMBALANCE] = "coupled-imbalance",
    [FINDING_STRAGGLERS] = "stragglers",
    [FINDING_SLOW_IMPORTS] = "slow-imports",
    [FINDING_WAITS_FOR_DATA] = "waits-for-data",
    [FINDING_WAITS_FOR_WORKERS] = "waits-for-workers",
    [FINDING_THREADS_TAKE_TURNS] = "threads-take-turns",
    [FINDING_PYTHON_LOOP] = "python-loop",
    [FINDING_THREAD_IMBALANCE] = "thread-imbalance",
    [FINDING_SERIAL_PHASE] = "serial-phase",
    [FINDING_SPINNING_THREADS] = "spinning-threads",
    [FINDING_SERIAL_STEP] = "serial-step",
    [FINDING_GPU_CROWDED] = "gpu-crowded",
    [FINDING_GPU_STARVED] = "gpu-starved",
    [FINDING_GPU_IMBALANCE] = "gpu-imbalance",
    [FINDING_GPU_UNUSED] = "gpu-unused",
    [FINDING_GPU_OVERSIZED] = "gpu-oversized",
    [FINDING_IDLE_CORES] = "idle-cores",
    [FINDING_IDLE_NODES] = "idle-nodes",
    [FINDING_UNUSED_MEMORY] = "unused-memory",
    [FINDING_UNUSED_TIME] = "unused-time",
    [FINDING_MOSTLY_WAITING] = "mostly-waiting",
    [FINDING_REFERENCE_BLAS] = "reference-blas",
    [FINDING_BLAS_KERNEL] = "blas-kernel",
    [FINDING_UNOPTIMIZED] = "unoptimized",
    [FINDING_OLDER_CPU] = "built-for-older-cpu",
    [FINDING_SCALAR_LOOP] = "scalar-loop",
    [FINDING_MPI_BOUND] = "mpi-bound",
    [FINDING_COMPRESSION] = "compression",
    [FINDING_FORMATTED_IO] = "formatted-io",
    [FINDING_IO_BOUND] = "io-bound",
    [FINDING_ALLOCATOR_BOUND] = "allocator-bound",
    [FINDING_GARBAGE_COLLECTION] = "garbage-collection",
    [FINDING_TINY_WRITES] = "tiny-writes",
    [FINDING_SMALL_MESSAGES] = "small-messages",
};

const char *finding_name(enum finding_kind kind)
{
    return finding_names[kind];
}

static int parse_subject(const char *word, enum subject *subject, struct error *err)
{
    static const struct {
        const char *word;
        enum subject subject;
    } keywords[] = {
        {"shell", SUBJECT_PLUMBING},        {"launcher", SUBJECT_PLUMBING},
        {"wrapper", SUBJECT_PLUMBING},      {"program", SUBJECT_PROGRAM},
        {"startup", SUBJECT_STARTUP},       {"library", SUBJECT_LIBRARY},
        {"function", SUBJECT_FUNCTION},     {"rename", SUBJECT_RENAME},
        {"formatting", SUBJECT_FORMATTING}, {"package", SUBJECT_PACKAGE},
        {"runtime", SUBJECT_RUNTIME},       {"garbage", SUBJECT_GARBAGE},
        {"compiler", SUBJECT_COMPILER},     {"allocator", SUBJECT_ALLOCATOR},
    };

    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        if (strcmp(word, keywords[i].word) == 0) {
            *subject = keywords[i].subject;
            return 0;
        }
    }
    return error_set(
        err,
        "unknown rule '%.40s'; use library, package, function, startup, shell, launcher, "
        "wrapper, program, rename, formatting, runtime, garbage, compiler, allocator or advice",
        word);
}

static int parse_group(const char *word, enum group *group, struct error *err)
{
    for (int i = 0; word && i < GROUP_COUNT; i++) {
        if (strcmp(word, group_names[i]) == 0) {
            *group = (enum group)i;
            return 0;
        }
    }
    return error_set(err,
                     "unknown group '%.40s'; use USER, MPI, OMP, BLAS, FFT, MATH, IO, COMPRESS, "
                     "PETSC, HEAP, PYTHON, CUDA, HIP, NCCL or ETC",
                     word ? word : "");
}

/* The text runs to the end of the line, since a link may hold a '#'. */
static int parse_advice(struct rules *rules, char *rest, struct error *err)
{
    const char *name = strtok_r(rest, BLANKS, &rest) ?: "";
    char *text = rest + strspn(rest, BLANKS);

    for (int kind = 0; kind < FINDING_COUNT; kind++) {
        if (strcmp(name, finding_names[kind]) != 0)
            continue;
        if (!*text || strlen(text) > ADVICE_BYTES_MAX)
            return error_set(err, "the advice needs a text of 1 to %d bytes", ADVICE_BYTES_MAX);
        rules->advice[kind] = rules->advice[kind] ?: text;
        return 0;
    }
    return error_set(err, "there is no finding called '%.40s'; they have names like %s", name,
                     finding_names[FINDING_RANK_IMBALANCE]);
}

/* As in a pattern, a ? stands for a space. `word` may be NULL. */
static const char *with_spaces(char *word)
{
    for (char *at = word; at && *at; at++) {
        if (*at == '?')
            *at = ' ';
    }
    return word;
}

/* What would be taken for a part of a pattern, and so would match nothing. */
static int check_pattern(const char *pattern, bool of_file, struct error *err)
{
    if (strchr("\"'", pattern[0]))
        return error_set(err, "a pattern takes no quotes: write ? for a space");
    if (pattern[strlen(pattern) - 1] == '\\')
        return error_set(err, "a \\ joins neither lines nor words: write ? for a space");
    if (pattern[0] == '^' || (of_file && strchr(pattern, '|')))
        return error_set(err, "patterns are the shell's, and '%.40s' is a regular expression",
                         pattern);
    if (of_file && text_starts_with(pattern, "-l"))
        return error_set(err, "'%.40s' is the linker's option: name the file, as in libm.so*",
                         pattern);
    if (of_file && strchr(pattern, '/'))
        return error_set(err, "'%.40s' has a folder, and patterns match names without theirs",
                         pattern);
    if (of_file ? strpbrk(pattern, ",;") : strchr(",;", pattern[strlen(pattern) - 1]))
        return error_set(err, "patterns are parted by spaces alone, unlike '%.40s'", pattern);
    return 0;
}

static bool is_plain(char character)
{
    return character && character != '*' && character != '?' && character != '['
           && character != '\\';
}

static struct opening opening_of(const char *pattern)
{
    struct opening opening = {0};
    size_t length = 0;

    while (length < sizeof opening.characters && is_plain(pattern[length]))
        length++;
    memcpy(&opening.characters, pattern, length);
    memset(&opening.mask, 0xff, length);
    return opening;
}

static int add_patterns(struct rules *rules, struct rule rule, char *rest, struct error *err)
{
    bool of_file = rule.subject == SUBJECT_LIBRARY || rule.subject == SUBJECT_PLUMBING
                   || rule.subject == SUBJECT_PROGRAM || rule.subject == SUBJECT_RUNTIME;

    if (rule.library && check_pattern(rule.library, true, err) < 0)
        return -1;
    for (; rule.pattern; rule.pattern = strtok_r(NULL, BLANKS, &rest)) {
        if (check_pattern(rule.pattern, of_file, err) < 0)
            return -1;
        rule.opening = opening_of(rule.pattern);
        if (vector_push(&rules->by_subject[rule.subject], rule) < 0)
            return error_set(err, "out of memory");
    }
    return 0;
}

/* Makes its tabs spaces. A comment is not held to this. */
static int check_characters(char *text, struct error *err)
{
    char *printable;
    bool plain;

    for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    printable = strdup(text);
    if (!printable)
        return error_set(err, "out of memory");
    text_make_printable(printable, strlen(text));
    plain = strcmp(printable, text) == 0;
    free(printable);
    return plain ? 0 : error_set(err, "it has a control character, or is not in UTF-8");
}

static int check_rule_characters(char *text, struct error *err)
{
    static const char *const lookalikes[] = {"\u00a0", "\u201c", "\u2018", BYTE_ORDER_MARK};

    for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++) {
        if (strstr(text, lookalikes[i]))
            return error_set(err, "it has a no-break space or a typographic quote: type it anew");
    }
    return check_characters(text, err);
}

static bool names_library(enum subject subject)
{
    return subject == SUBJECT_FUNCTION || subject == SUBJECT_FORMATTING
           || subject == SUBJECT_GARBAGE || subject == SUBJECT_COMPILER;
}

static int parse_line(struct rules *rules, char *line, struct error *err)
{
    struct rule rule = {0};
    char *rest;
    const char *keyword;

    line += strspn(line, BLANKS);
    if (text_starts_with(line, "advice") && strchr(BLANKS, line[strlen("advice")]))
        return check_characters(line, err) ?: parse_advice(rules, line + strlen("advice"), err);
    line[strcspn(line, "#")] = '\0';
    if (check_rule_characters(line, err) < 0)
        return -1;
    keyword = strtok_r(line, BLANKS, &rest);
    if (!keyword)
        return 0;
    if (parse_subject(keyword, &rule.subject, err) < 0)
        return -1;
    if ((rule.subject == SUBJECT_LIBRARY || rule.subject == SUBJECT_PACKAGE
         || rule.subject == SUBJECT_FUNCTION)
        && parse_group(strtok_r(NULL, BLANKS, &rest), &rule.group, err) < 0)
        return -1;
    if (names_library(rule.subject))
        rule.library = strtok_r(NULL, BLANKS, &rest);
    if (rule.subject == SUBJECT_RENAME)
        rule.shown = with_spaces(strtok_r(NULL, BLANKS, &rest));
    rule.pattern = strtok_r(NULL, BLANKS, &rest);
    if (!rule.pattern)
        return error_set(err, "the %s rule lacks a pattern", keyword);
    return add_patterns(rules, rule, rest, err);
}

/* A line ends with LF, CR LF or CR. */
static int parse_text(struct rules *rules, struct buffer *text, const char *source,
                      struct error *err)
{
    char *line = text->data;
    const char *end = text->data + text->size;
    struct error cause;

    if (text->size > 0 && text_starts_with(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    for (int number = 1; line < end; number++) {
        char *stop = line + strcspn(line, "\r\n");
        char *next = stop + (text_starts_with(stop, "\r\n") ? 2 : 1);

        if (stop < end && !*stop)
            return error_set(err, "%s, line %d: it has a NUL byte; save the file as UTF-8", source,
                             number);
        *stop = '\0';
        if (parse_line(rules, line, &cause) < 0)
            return error_set(err, "%s, line %d: %s", source, number, cause.text);
        line = next;
    }
    return 0;
}

static int add_site_rules(struct rules *rules, const char *path, struct error *err)
{
    if (!path || !*path)
        return 0;
    if (buffer_read_file(&rules->site_text, path, MIB, err) < 0)
        return -1;
    return parse_text(rules, &rules->site_text, path, err);
}

struct rules *rules_load(const char *site_file, struct error *err)
{
    struct rules *rules = calloc(1, sizeof *rules);
    const char *defaults = siteprof_default_rules;

    if (!rules || buffer_append(&rules->default_text, defaults, strlen(defaults)) < 0)
        error_set(err, "out of memory for the rules");
    else if (add_site_rules(rules, site_file, err) == 0
             && parse_text(rules, &rules->default_text, "default.rules", err) == 0)
        return rules;
    rules_destroy(rules);
    return NULL;
}

void rules_destroy(struct rules *rules)
{
    if (!rules)
        return;
    buffer_release(&rules->site_text);
    buffer_release(&rules->default_text);
    for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
        vector_release(&rules->by_subject[subject]);
    free(rules);
}

/* Most patterns begin with plain characters, which rule most names out far sooner. */
static bool matches(const char *pattern, const char *name)
{
    for (; is_plain(*pattern); pattern++, name++) {
        if (*pattern != *name)
            return false;
    }
    return strcmp(pattern, "*") == 0 || fnmatch(pattern, name, 0) == 0;
}

static const struct rule *find_rule(const struct rules *rules, enum subject subject,
                                    const char *name, const char *library)
{
    const struct rule *list = rules->by_subject[subject].items;
    uint64_t first = 0;

    memcpy(&first, name, strnlen(name, sizeof first));
    for (size_t i = 0; i < rules->by_subject[subject].count; i++) {
        if ((first & list[i].opening.mask) == list[i].opening.characters
            && (!library || matches(list[i].library, library)) && matches(list[i].pattern, name))
            return &list[i];
    }
    return NULL;
}

enum group rules_library_group(const struct rules *rules, const char *library)
{
    const struct rule *rule = find_rule(rules, SUBJECT_LIBRARY, library, NULL);

    if (rule)
        return rule->group;
    return rules_is_runtime(rules, library) ? GROUP_ETC : GROUP_USER;
}

enum group rules_package_group(const struct rules *rules, const char *package, enum group usual)
{
    const struct rule *rule = find_rule(rules, SUBJECT_PACKAGE, package, NULL);

    return rule ? rule->group : usual;
}

/* glibc has many names for one function: write, __write, __libc_write, __GI___libc_write, and
 * likewise _IO_new_fclose, __isoc99_fscanf and __fprintf_chk. */
static void strip_glibc_alias(char *plain, size_t size, const char *name)
{
    static const char *const prefixes[] = {"GI_", "libc_", "IO_", "new_", "isoc99_", "isoc23_"};
    char *suffix;

    name += strspn(name, "_");
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (text_starts_with(name, prefixes[i]))
            name += strlen(prefixes[i]);
        name += strspn(name, "_");
    }
    snprintf(plain, size, "%s", name);
    suffix = strrchr(plain, '_');
    if (suffix && strcmp(suffix, "_chk") == 0)
        *suffix = '\0';
}

static const struct rule *find_function_rule(const struct rules *rules, enum subject subject,
                                             const char *name, const char *library)
{
    const struct rule *rule = find_rule(rules, subject, name, library);
    char plain[64];

    if (rule || name[0] != '_' || rules_library_group(rules, library) != GROUP_ETC)
        return rule;
    strip_glibc_alias(plain, sizeof plain, name);
    return find_rule(rules, subject, plain, library);
}

enum group rules_function_group(const struct rules *rules, const char *name, const char *library)
{
    const struct rule *rule = find_function_rule(rules, SUBJECT_FUNCTION, name, library);

    return rule ? rule->group : rules_library_group(rules, library);
}

bool rules_is_formatting(const struct rules *rules, const char *name, const char *library)
{
    return find_function_rule(rules, SUBJECT_FORMATTING, name, library) != NULL;
}

bool rules_is_allocator(const struct rules *rules, const char *name)
{
    return find_rule(rules, SUBJECT_ALLOCATOR, name, NULL) != NULL;
}

bool rules_is_runtime(const struct rules *rules, const char *library)
{
    return find_rule(rules, SUBJECT_RUNTIME, library, NULL) != NULL;
}

enum service rules_service(const struct rules *rules, const char *name, const char *library)
{
    if (find_rule(rules, SUBJECT_GARBAGE, name, library))
        return SERVICE_GARBAGE;
    return find_rule(rules, SUBJECT_COMPILER, name, library) ? SERVICE_COMPILER : SERVICE_NONE;
}

bool rules_is_startup(const struct rules *rules, const char *name)
{
    return find_rule(rules, SUBJECT_STARTUP, name, NULL) != NULL;
}

bool rules_is_plumbing(const struct rules *rules, const char *program)
{
    return find_rule(rules, SUBJECT_PLUMBING, program, NULL)
           && !find_rule(rules, SUBJECT_PROGRAM, program, NULL);
}

const char *rules_shown_name(const struct rules *rules, const char *name)
{
    const struct rule *rule = find_rule(rules, SUBJECT_RENAME, name, NULL);

    return rule ? rule->shown : name;
}

const char *rules_advice(const struct rules *rules, enum finding_kind kind)
{
    return rules->advice[kind];
}
