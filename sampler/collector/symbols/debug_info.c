#include "sampler/collector/symbols/debug_info.h"

#include <dwarf.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/symbols/debug_file.h"

#define SCOPES_MAX 64

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (uint32_t)number;
}

static void write_path(char *path, size_t size, Dwarf_Die *unit, const char *file)
{
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    bool joined = file && file[0] != '/' && folder && folder[0] == '/';

    if (joined && text_starts_with(file, "./"))
        file += strlen("./");
    if (snprintf(path, size, "%s%s%s", joined ? folder : "", joined ? "/" : "", file ? file : "")
        >= (int)size)
        snprintf(path, size, "%s", text_file_name(file ? file : ""));
}

/* An OpenMP region is described inside a function whose own code does not hold it, which
 * dwarf_getscopes() would pass over. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool find_function(Dwarf_Die *scope, Dwarf_Addr address, int depth, Dwarf_Die *found)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end && depth < SCOPES_MAX;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
            *found = child;
            return true;
        }
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace
             || tag == DW_TAG_module || tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
            && find_function(&child, address, depth + 1, found))
            return true;
    }
    return false;
}

static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    int end = dwarf_child(scope, scope);

    while (!end && dwarf_haspc(scope, address) <= 0)
        end = dwarf_siblingof(scope, scope);
    return !end;
}

static void describe_inlining(Dwarf_Die *unit, Dwarf_Addr address, struct source_place *place)
{
    static Dwarf_Die function; /* the last one, which the next address is often in */
    Dwarf_Files *files = NULL;
    Dwarf_Die scope;

    if (dwarf_getsrcfiles(unit, &files, NULL) != 0
        || ((function.cu != unit->cu || dwarf_haspc(&function, address) <= 0)
            && !find_function(unit, address, 0, &function)))
        return;
    scope = function;
    for (int depth = 0; depth < SCOPES_MAX && enter_scope(&scope, address); depth++) {
        const char *name = text_attribute(&scope, DW_AT_name) ?: "?";
        char outer[sizeof place->inlined];

        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || text_starts_with(name, ".omp_"))
            continue;
        memcpy(outer, place->inlined, sizeof outer);
        snprintf(place->inlined, sizeof place->inlined, "%.100s%s%.400s", name, *outer ? " < " : "",
                 outer);
        if (*outer)
            continue;
        write_path(place->call_file, sizeof place->call_file, unit,
                   dwarf_filesrc(files, number_attribute(&scope, DW_AT_call_file), NULL, NULL));
        place->call_line = number_attribute(&scope, DW_AT_call_line);
    }
}

/* clang writes no table of its units' addresses. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
    Dwarf_CU *next = NULL;

    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    while (dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0) {
        if (dwarf_haspc(unit, address) > 0)
            return true;
    }
    return false;
}

/* With -gsplit-dwarf the program has only the lines, and the scopes are in a .dwo file. */
static void enter_split_unit(Dwarf_Die *unit)
{
    uint8_t type = 0;
    Dwarf_Die split;

    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0
        && type == DW_UT_skeleton && split.addr)
        *unit = split;
}

/* Returns the line's number, or 0. */
static uint32_t find_line(const struct debug_info *info, Dwarf_Addr address, Dwarf_Die *unit,
                          Dwarf_Line **line)
{
    int number = 0;

    *line = info->dwarf && find_unit(info->dwarf, address, unit) ? dwarf_getsrc_die(unit, address)
                                                                 : NULL;
    return *line && dwarf_lineno(*line, &number) == 0 && number > 0 ? (uint32_t)number : 0;
}

uint32_t debug_info_line(const struct debug_info *info, uint64_t in_file)
{
    Dwarf_Line *line;
    Dwarf_Die unit;

    return find_line(info, in_file - info->bias, &unit, &line);
}

void debug_info_place(const struct debug_info *info, uint64_t in_file, struct source_place *place)
{
    Dwarf_Addr address = in_file - info->bias;
    Dwarf_Line *line;
    Dwarf_Die unit;

    place->line = find_line(info, address, &unit, &line);
    if (!place->line)
        return;
    write_path(place->file, sizeof place->file, &unit, dwarf_linesrc(line, NULL, NULL));
    enter_split_unit(&unit);
    describe_inlining(&unit, address, place);
}

const char *debug_info_compiler(const struct debug_info *info, uint64_t in_file)
{
    Dwarf_Die unit;

    if (!info->dwarf || !find_unit(info->dwarf, in_file - info->bias, &unit))
        return "";
    enter_split_unit(&unit);
    return text_attribute(&unit, DW_AT_producer) ?: "";
}

void debug_info_turn_to(struct debug_info *info, const struct symbolizer *symbolizer,
                        uint32_t number)
{
    const char *path = state_text(symbolizer->state, symbolizer->state->modules[number].path);
    Dwfl_Module *module = NULL;
    Dwfl *session;
    int fd;

    if (info->module == number)
        return;
    *info = (struct debug_info){.module = number};
    fd = symbolizer_open(symbolizer, number);
    session = dwfl_begin(debug_file_callbacks(symbolizer->debug_dirs));
    if (fd >= 0 && session)
        module = dwfl_report_elf(session, path, path, fd, 0, true);
    if (module && dwfl_report_end(session, NULL, NULL) == 0)
        info->dwarf = dwfl_module_getdwarf(module, &info->bias);
}
