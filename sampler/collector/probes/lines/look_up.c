#include "sampler/collector/probes/lines/look_up.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/order.h"
#include "common/base/text.h"
#include "common/site/rules.h"
#include "sampler/collector/symbols/debug_file.h"

#define PATIENCE_MS 700
#define CHILD_DATA_BYTES (256 * MIB)
#define ADDRESSES_AT_ONCE 4000
#define SCOPES_MAX 64
#define MODULE_SHARE_MIN 0.02 /* of the node's samples */

struct answer {
    uint32_t number;
    uint32_t line;
    uint32_t call_line;
    char file[512];
    char call_file[512];
    char inlined[512];
};

struct query {
    const struct active_probe *probe;
    struct state *state;
    struct stored_address *rows;
    uint32_t row_count;
    uint32_t *chosen; /* numbers of rows, by module and address */
    size_t count;
};

static uint32_t module_of(const struct query *query, uint32_t number)
{
    return query->state->functions[query->rows[number].function].module;
}

static int compare_weights(const void *left, const void *right, void *context)
{
    const struct query *query = context;
    uint64_t left_ns = query->rows[*(const uint32_t *)left].cpu_ns;
    uint64_t right_ns = query->rows[*(const uint32_t *)right].cpu_ns;

    return ORDER(right_ns, left_ns);
}

static int compare_places(const void *left_address, const void *right_address, void *context)
{
    const struct query *query = context;
    uint32_t left = *(const uint32_t *)left_address;
    uint32_t right = *(const uint32_t *)right_address;

    return ORDER(module_of(query, left), module_of(query, right))
               ?: ORDER(query->rows[left].address, query->rows[right].address);
}

/* Lines help where the user can change them: not in libc or MPI, whose debug files are the costly
 * ones. Leaves a weight for each file that is worth reading, and 0 for the others. */
static void weigh_modules(const struct query *query, const struct rules *rules, double *weights)
{
    const struct state *state = query->state;
    double sum = 0;

    for (uint32_t number = 1; number <= query->row_count; number++) {
        weights[module_of(query, number)] += (double)query->rows[number].cpu_ns;
        sum += (double)query->rows[number].cpu_ns;
    }
    for (uint32_t number = 1; number <= state_count(state, TABLE_PROCESSES); number++) {
        const struct lines_record *record = probe_record(query->probe, number);

        if (record->crash_address)
            weights[module_of(query, record->crash_address)] = sum;
    }
    weights[0] = 0;
    for (uint32_t number = 1; number <= state_count(state, TABLE_MODULES); number++) {
        const struct stored_module *module = &state->modules[number];
        const char *name = text_file_name(state_text(state, module->path));

        if (weights[number] < MODULE_SHARE_MIN * sum || module->build_id_size == 0
            || rules_library_group(rules, name) != GROUP_USER || rules_is_plumbing(rules, name))
            weights[number] = 0;
    }
}

static void choose_addresses(struct query *query)
{
    struct rules *rules = rules_load(NULL, NULL);
    double *weights = calloc(state_count(query->state, TABLE_MODULES) + 1UL, sizeof *weights);

    query->chosen = calloc(query->row_count + 1UL, sizeof *query->chosen);
    if (rules && weights && query->chosen) {
        weigh_modules(query, rules, weights);
        for (uint32_t number = 1; number <= query->row_count; number++) {
            if (!query->rows[number].looked_up && weights[module_of(query, number)] > 0)
                query->chosen[query->count++] = number;
        }
        qsort_r(query->chosen, query->count, sizeof *query->chosen, compare_weights, query);
        query->count = query->count < ADDRESSES_AT_ONCE ? query->count : ADDRESSES_AT_ONCE;
        qsort_r(query->chosen, query->count, sizeof *query->chosen, compare_places, query);
    }
    rules_destroy(rules);
    free(weights);
}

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

static void describe_inlining(Dwarf_Die *unit, Dwarf_Addr address, struct answer *answer)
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
        char outer[sizeof answer->inlined];

        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || text_starts_with(name, ".omp_"))
            continue;
        memcpy(outer, answer->inlined, sizeof outer);
        snprintf(answer->inlined, sizeof answer->inlined, "%.100s%s%.400s", name,
                 *outer ? " < " : "", outer);
        if (*outer)
            continue;
        write_path(answer->call_file, sizeof answer->call_file, unit,
                   dwarf_filesrc(files, number_attribute(&scope, DW_AT_call_file), NULL, NULL));
        answer->call_line = number_attribute(&scope, DW_AT_call_line);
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

static void describe_address(Dwarf *dwarf, Dwarf_Addr address, struct answer *answer)
{
    Dwarf_Die unit;
    Dwarf_Line *line = find_unit(dwarf, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    int number = 0;

    if (!line || dwarf_lineno(line, &number) < 0 || number <= 0)
        return;
    answer->line = (uint32_t)number;
    write_path(answer->file, sizeof answer->file, &unit, dwarf_linesrc(line, NULL, NULL));
    enter_split_unit(&unit);
    describe_inlining(&unit, address, answer);
}

/* For the child, which frees nothing. */
static Dwarf *open_dwarf(const struct symbolizer *symbolizer, uint32_t number, Dwarf_Addr *bias)
{
    const struct stored_module *row = &symbolizer->state->modules[number];
    const char *path = state_text(symbolizer->state, row->path);
    int fd = process_file_open(-1, path);
    Dwfl *session = dwfl_begin(debug_file_callbacks(symbolizer->debug_dirs));
    Dwfl_Module *module;

    if (fd < 0 || !file_has_build_id(fd, row->build_id, row->build_id_size))
        fd =
            held_files_open_by_build_id(&symbolizer->held_files, row->build_id, row->build_id_size);
    if (fd < 0 || !session)
        return NULL;
    module = dwfl_report_elf(session, path, path, fd, 0, true);
    if (!module || dwfl_report_end(session, NULL, NULL) != 0)
        return NULL;
    return dwfl_module_getdwarf(module, bias);
}

static void answer_query(const struct query *query, int out_fd)
{
    uint32_t opened = 0;
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = NULL;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_DATA, &(struct rlimit){CHILD_DATA_BYTES, CHILD_DATA_BYTES});
    for (size_t i = 0; i < query->count; i++) {
        struct answer answer = {.number = query->chosen[i]};

        if (module_of(query, answer.number) != opened)
            dwarf = open_dwarf(query->probe->collector->symbolizer,
                               opened = module_of(query, answer.number), &bias);
        if (dwarf)
            describe_address(dwarf, query->rows[answer.number].address - bias, &answer);
        if (frame_write(out_fd, &(struct buffer){(char *)&answer, sizeof answer, 0}) < 0)
            return;
    }
}

static void keep_answer(const struct query *query, const struct answer *answer)
{
    struct state *state = query->state;
    struct stored_address *row = &query->rows[answer->number];

    row->file = state_add_text(state, answer->file);
    row->line = answer->line;
    row->inlined = state_add_text(state, answer->inlined);
    row->call_file = state_add_text(state, answer->call_file);
    row->call_line = answer->call_line;
    atomic_signal_fence(memory_order_release);
    row->looked_up = true;
}

static void hear_child(const struct query *query, pid_t child, int fd)
{
    int64_t deadline = deadline_in(PATIENCE_MS);
    struct buffer frame = {0};
    struct rusage usage = {0};

    while (frame_read(fd, &frame, sizeof(struct answer), deadline) == 0
           && frame.size == sizeof(struct answer)) {
        keep_answer(query, (const struct answer *)frame.data);
        frame.size = 0;
    }
    buffer_release(&frame);
    kill(child, SIGKILL);
    /* One that hangs on a file system is reaped after some later profile. */
    for (int tries = 0; tries < 50 && wait4(child, NULL, WNOHANG, &usage) == 0; tries++)
        usleep(1000);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    query->state->totals->collector_cpu_ns +=
        (timeval_us(usage.ru_utime) + timeval_us(usage.ru_stime)) * NS_PER_US;
}

void lines_look_up(const struct active_probe *self)
{
    struct state *state = self->collector->state;
    struct query query = {.probe = self,
                          .state = state,
                          .rows = lines_rows(self),
                          .row_count = state_count(state, self->table)};
    int ends[2];

    choose_addresses(&query);
    if (query.count > 0 && pipe2(ends, O_CLOEXEC) == 0) {
        pid_t child = fork();

        if (child == 0) {
            close(STDIN_FILENO);
            close(STDOUT_FILENO);
            answer_query(&query, ends[1]);
            _exit(EXIT_SUCCESS);
        }
        close(ends[1]);
        if (child > 0)
            hear_child(&query, child, ends[0]);
        close(ends[0]);
    }
    free(query.chosen);
}
