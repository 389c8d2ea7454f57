#include "sampler/collector/jit/code_names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/symbols/names.h"

#define OWN PROFILE_SOURCE__ROLE__OWN
#define PACKAGE PROFILE_SOURCE__ROLE__PACKAGE
#define STANDARD PROFILE_SOURCE__ROLE__STANDARD

#define LANGUAGE_UNTOLD "unknown"
#define LIBRARY_UNKNOWN "(generated)"
#define HEX_DIGITS "0123456789abcdef"

/* Other packages of com.sun, such as JNA, are no part of it. */
#define JDK_CLASSES                                                                                \
    "@(java|javax|jdk|sun|org.w3c.dom|org.xml.sax|com.sun.@(beans|crypto|imageio|java|jmx|jndi|"   \
    "management|media.sound|net|nio|org|rowset|security|source|tools.javac)).*"

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static void set_function(struct code_name *name, const char *text, size_t length)
{
    snprintf(name->function, sizeof name->function, "%.*s", (int)length, text);
}

/* The library is `text` up to the first of `ends`. */
static void set_origin(struct code_name *name, const char *language, ProfileSource__Role role,
                       const char *text, const char *ends)
{
    if (strcspn(text, ends) == 0)
        text = LIBRARY_UNKNOWN;
    snprintf(name->library, sizeof name->library, "%.*s", (int)strcspn(text, ends), text);
    name->origin = (struct code_origin){language, role, false};
}

static void cut_out(char *text, size_t length)
{
    memmove(text, text + length, strlen(text + length) + 1);
}

/* What follows the last `folder` in the path, or NULL. */
static const char *find_below(const char *path, const char *folder)
{
    const char *below = NULL;

    for (const char *at = path; (at = strstr(at, folder)); at++)
        below = at + strlen(folder);
    return below;
}

/* A class is in the library of its package; without one it is its own. */
static void set_java_origin(struct code_name *name)
{
    char package[CODE_LIBRARY_BYTES];

    if (matches(JDK_CLASSES, name->function)) {
        set_origin(name, "Java", STANDARD, "jdk", "");
    } else {
        snprintf(package, sizeof package, "%.*s", (int)sizeof package - 1, name->function);
        for (int i = 0; i < 2 && strchr(package, '.'); i++)
            *strrchr(package, '.') = '\0';
        set_origin(name, "Java", OWN, package, "$");
    }
    name->origin.internal = matches("java.lang.invoke.@(Lambda|*[$]Holder.)*", name->function);
}

/* A lambda's class ends in its address, as "Kmer$$Lambda$1/0x00007fb808000a08". */
static void tidy_java(struct code_name *name)
{
    char *address = strstr(name->function, "0x0000");

    if (address && address > name->function && strchr("/+", address[-1]))
        cut_out(address - 1, strlen("/0x") + strspn(address + 2, HEX_DIGITS));
    for (char *slash = name->function; (slash = strchr(slash, '/'));)
        *slash = '.';
    set_java_origin(name);
}

void code_name_of_java_method(struct code_name *name, const char *class_name, const char *method)
{
    snprintf(name->function, sizeof name->function, "%s.%s", class_name, method);
    tidy_java(name);
}

void code_name_of_java_stub(struct code_name *name, const char *stub)
{
    if (strcmp(stub, "Interpreter") == 0)
        stub = "(Java interpreter)";
    set_function(name, stub, strlen(stub));
    set_origin(name, "Java", STANDARD, "jdk", "");
    name->origin.internal = true;
}

/* "long Kmer.countKmers(int)" */
void code_name_of_java_line(struct code_name *name, const char *line)
{
    const char *method = strchr(line, ' ') ? strchr(line, ' ') + 1 : "";
    size_t length = strcspn(method, " (");

    if (method[length] != '(' || !memchr(method, '.', length)) {
        code_name_of_java_stub(name, line);
        return;
    }
    set_function(name, method, length);
    tidy_java(name);
}

/* A package's name may begin with a scope, as "@stdlib/math" does. */
static void set_node_package(struct code_name *name, const char *path)
{
    char package[CODE_LIBRARY_BYTES];
    size_t length = strcspn(path, "/");

    if (path[0] == '@' && path[length])
        length += 1 + strcspn(path + length + 1, "/");
    snprintf(package, sizeof package, "%.*s", (int)length, path);
    set_origin(name, "JavaScript", PACKAGE, package, "");
}

static void set_v8_origin(struct code_name *name, const char *path)
{
    const char *package = find_below(path, "/node_modules/");

    if (package)
        set_node_package(name, package);
    else if (text_starts_with(path, "node:"))
        set_origin(name, "JavaScript", STANDARD, "node", "");
    else
        set_origin(name, "JavaScript", OWN, text_file_name(path), "");
}

/* Splits it off. Both a function's name and a path may hold spaces. */
static char *take_script(char *text)
{
    char *space = strstr(text, " /");

    if (!space)
        space = strstr(text, " file:");
    if (!space)
        space = strrchr(text, ' ');
    if (!space)
        return text + strlen(text);
    *space = '\0';
    return space + 1;
}

/* "JS:*relax /home/ann/grid.js:12:15", where the star stands for the compiler's tier. */
static bool name_v8_function(struct code_name *name, const char *symbol)
{
    char text[2 * LIMIT_TEXT_BYTES];
    const char *line = "";
    char *script;

    if (!matches("@(JS|LazyCompile|Function|InterpretedFunction|Eval|Script):[!:]*", symbol))
        return false;
    symbol = strchr(symbol, ':') + 1;
    snprintf(text, sizeof text, "%s", symbol + strspn(symbol, "~^+*'"));
    script = take_script(text);
    if (matches("*:[0-9]*:[0-9]*", script)) {
        *strrchr(script, ':') = '\0';
        line = strrchr(script, ':') + 1;
        *strrchr(script, ':') = '\0';
    }
    set_v8_origin(name, script);
    if (text[0])
        set_function(name, text, strlen(text));
    else
        snprintf(name->function, sizeof name->function, "(anonymous) %s:%.10s", name->library,
                 line);
    return true;
}

static bool name_v8_stub(struct code_name *name, const char *symbol)
{
    if (!matches("@(Builtin|BytecodeHandler|Handler|Stub|RegExp):[!:]*", symbol))
        return false;
    set_function(name, symbol, strlen(symbol));
    set_origin(name, "JavaScript", STANDARD, "node", "");
    name->origin.internal = !text_starts_with(symbol, "RegExp");
    return true;
}

/* Base's files have relative paths. */
static bool name_julia(struct code_name *name, const char *symbol, const char *source)
{
    const char *package = find_below(source, "/packages/");
    bool is_adapter = matches("@(jfptr_*_|jlcapi_*_|jlplt_*_|j_*_|tojlinvoke)+([0-9])", symbol);
    struct name tidy;

    if (!is_adapter && !matches("@(julia|japi1|japi3)_*_+([0-9])", symbol))
        return false;
    name_tidy(&tidy, symbol, (struct name_origin){.julia = true});
    if (is_adapter)
        snprintf(tidy.text, sizeof tidy.text, "(adapter)");
    set_function(name, tidy.text, strlen(tidy.text));
    if (is_adapter || text_starts_with(source, "./") || strstr(source, "/share/julia/"))
        set_origin(name, "Julia", STANDARD, "julia", "");
    else if (package && matches("+([!/])/+([!/])/@(src|ext)/*", package))
        set_origin(name, "Julia", PACKAGE, package, "/");
    else
        set_origin(name, "Julia", OWN, text_file_name(source), "");
    name->origin.internal = is_adapter;
    return true;
}

/* `python -X perf` puts one before each function, whose own frame the interpreter's reader has. */
static bool name_python_trampoline(struct code_name *name, const char *symbol)
{
    if (!text_starts_with(symbol, "py::"))
        return false;
    set_function(name, symbol, strlen("py::") + strcspn(symbol + strlen("py::"), ":"));
    set_origin(name, LANGUAGE_UNTOLD, STANDARD, "python", "");
    name->origin.internal = true;
    return true;
}

static const char *skip(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

/* Numba mangles a module's path as namespaces, with a tag of the form "v12" after the name. */
static bool name_numba(struct code_name *name, const char *symbol)
{
    const char *mangled = strstr(symbol, "_ZN");
    const char *path;
    struct name tidy;

    if (!mangled || !matches("*B[0-9]v[0-9]*B[0-9]*", mangled))
        return false;
    name_tidy(&tidy, mangled, (struct name_origin){0});
    path = skip(tidy.text, "cpython::");
    if (strstr(path, "__numba_parfor_gufunc"))
        snprintf(name->function, sizeof name->function, "(parallel loop)");
    else
        snprintf(name->function, sizeof name->function, "%s", skip(path, "__main__::"));
    for (char *colons; (colons = strstr(name->function, "::"));) {
        cut_out(colons, 1);
        *colons = '.';
    }
    set_origin(name, "Numba", text_starts_with(path, "numba::") ? PACKAGE : OWN, "numba-jit", "");
    return true;
}

void code_name_of_symbol(struct code_name *name, const char *symbol, const char *source)
{
    struct name tidy;

    if (name_v8_function(name, symbol) || name_v8_stub(name, symbol)
        || name_julia(name, symbol, source) || name_python_trampoline(name, symbol)
        || name_numba(name, symbol))
        return;
    name_tidy(&tidy, symbol, (struct name_origin){0});
    set_function(name, tidy.text, strlen(tidy.text));
    set_origin(name, LANGUAGE_UNTOLD, OWN, text_file_name(source), "");
}
