#include "sampler/collector/symbols/demangle.h"

#include <ctype.h>
#include <iconv.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as RHEL installs it */
#endif

#include "common/base/buffer.h"
#include "common/base/limits.h"
#include "common/base/text.h"

/* By itself libiberty refuses a longer symbol, since it works on the stack. */
#define SHORT_SYMBOL_BYTES 1024
#define SYMBOL_BYTES_MAX (256 * KIB)
#define STACK_BYTES_PER_BYTE 1024

/* A symbol refers back to its own parts, so a short one can stand for a name of any length. */
#define NAME_BYTES_MAX (4 * MIB)

/* D's demangler cannot be stopped part of the way. */
#define D_BACK_REFERENCES_MAX 24

typedef int demangler(const char *symbol, int options, demangle_callbackref write, void *context);

struct demangling {
    demangler *function;
    const char *symbol;
    int options;
    struct buffer name;
    bool succeeded;
    jmp_buf too_long;
};

/* The demanglers that call this hold no memory for a jump to leak. */
static void write_piece(const char *piece, size_t length, void *context)
{
    struct demangling *work = context;

    if (work->name.size + length > NAME_BYTES_MAX || buffer_append(&work->name, piece, length) < 0)
        longjmp(work->too_long, 1);
}

static void *run(void *context)
{
    struct demangling *work = context;

    if (setjmp(work->too_long) == 0)
        work->succeeded = work->function(work->symbol, work->options, write_piece, work);
    return NULL;
}

static void run_on_large_stack(struct demangling *work)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 * MIB + strlen(work->symbol) * STACK_BYTES_PER_BYTE);
    if (pthread_create(&thread, &attributes, run, work) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static char *demangle_by(demangler *function, const char *symbol, int options)
{
    struct demangling work = {.function = function, .symbol = symbol, .options = options};

    if (options & DMGL_NO_RECURSE_LIMIT)
        run_on_large_stack(&work);
    else
        run(&work);
    if (!work.succeeded)
        buffer_release(&work.name);
    return work.name.data;
}

static void drop_abi_tags(char *name)
{
    char *kept = name;

    for (const char *at = name; *at; at++) {
        if (*at == '[' && text_starts_with(at, "[abi:") && strchr(at, ']'))
            at = strchr(at, ']');
        else
            *kept++ = *at;
    }
    *kept = '\0';
}

/* Without DMGL_PARAMS the demangler stops at the end of the name. */
static char *demangle_cxx(const char *symbol)
{
    int options = strlen(symbol) > SHORT_SYMBOL_BYTES ? DMGL_NO_RECURSE_LIMIT : DMGL_NO_OPTS;
    char *name = demangle_by(cplus_demangle_v3_callback, symbol, options);

    if (name)
        drop_abi_tags(name);
    return name;
}

/* Rust's older mangling writes a letter as $uf6$, of which libiberty decodes only ASCII. */
static char *decode_rust_letters(char *name)
{
    iconv_t to_utf8 = iconv_open("UTF-8", "WCHAR_T");

    for (char *at = strstr(name, "$u"); at; at = strstr(at + 1, "$u")) {
        char *end;
        wchar_t letter = (wchar_t)strtoul(at + 2, &end, 16);
        char *from = (char *)&letter;
        char *to = at;
        size_t size = sizeof letter;
        size_t room = (size_t)(end - at);

        if (*end == '$' && letter >= 0x80 && iconv(to_utf8, &from, &size, &to, &room) == 0)
            memmove(to, end + 1, strlen(end));
    }
    iconv_close(to_utf8);
    return name;
}

/* It is also valid as C++. */
static char *demangle_older_rust(const char *symbol)
{
    char *name = demangle_by(rust_demangle_callback, symbol, DMGL_NO_OPTS);

    return name && strstr(name, "$u") ? decode_rust_letters(name) : name;
}

static void drop_arguments(char *name)
{
    size_t depth = 0;

    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0) {
            *at = '\0';
            return;
        }
    }
}

static char *demangle_d(const char *symbol)
{
    size_t references = 0;
    char *name;

    for (const char *at = symbol; *at; at++)
        references += *at == 'Q';
    if (references > D_BACK_REFERENCES_MAX || strlen(symbol) > SHORT_SYMBOL_BYTES)
        return NULL;
    name = dlang_demangle(symbol, DMGL_NO_OPTS);
    if (name)
        drop_arguments(name);
    return name;
}

char *demangle(const char *symbol)
{
    if (symbol[0] != '_' || strlen(symbol) > SYMBOL_BYTES_MAX)
        return NULL;
    if (symbol[1] == 'R')
        return demangle_by(rust_demangle_callback, symbol, DMGL_NO_OPTS);
    if (symbol[1] == 'Z')
        return demangle_older_rust(symbol) ?: demangle_cxx(symbol);
    if (symbol[1] == 'D' && (isdigit((unsigned char)symbol[2]) || strcmp(symbol, "_Dmain") == 0))
        return demangle_d(symbol);
    return NULL;
}
