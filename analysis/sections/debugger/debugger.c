#include "analysis/sections/debugger/debugger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/stacks/stacks.h"
#include "common/format/extension.h"

#define NODE_COLUMNS 64

struct remains {
    const char *program;
    const char *core_file; /* these two are empty if there is none */
    const char *core_handler;
    bool cores_forbidden;
};

struct process_debugger {
    uint32_t pid;
    const struct remains *remains; /* NULL unless it crashed */
};

struct debugger {
    const struct process_record *process; /* NULL if there is none to look at */
    const struct process_record *first;   /* to crash */
    bool name_shared;                     /* another node has found its core under that name */
};

static struct process_debugger *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_DEBUGGER);
}

static int keep(struct analysis *analysis, const ProfileDebugger *message,
                struct process_debugger *data)
{
    struct remains *remains;

    data->pid = message->pid;
    if (!message->crashed)
        return 0;
    remains = arena_array(&analysis->arena, 1, sizeof *remains);
    if (!remains)
        return -1;
    remains->program = catalog_text(analysis->catalog, message->program);
    remains->core_file = catalog_text(analysis->catalog, message->core_file);
    remains->core_handler = catalog_text(analysis->catalog, message->core_handler);
    remains->cores_forbidden = message->cores_forbidden;
    data->remains = remains;
    return 0;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProtobufCMessage *process = &digestion->process->base;
    ProfileDebugger *message;
    int result;

    if (!extension_is_present(process, &profile_debugger__descriptor))
        return 0;
    message = extension_unpack(process, &profile_debugger__descriptor);
    if (!message)
        return errno == EBADMSG ? 0 : -1;
    result = keep(analysis, message, data_of(digestion->record));
    extension_destroy(message);
    return result;
}

static const struct process_record *earlier(const struct process_record *best,
                                            const struct process_record *process)
{
    return !best || process->end_us < best->end_us ? process : best;
}

/* Where all ranks write to one name, the file holds the last to crash. */
static void choose_crashed(const struct run *run, struct debugger *debugger)
{
    const struct process_record *dumped = NULL;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct remains *remains = data_of(run->processes[i])->remains;

        if (remains)
            debugger->first = earlier(debugger->first, run->processes[i]);
        if (remains && *remains->core_file)
            dumped = earlier(dumped, run->processes[i]);
    }
    debugger->process = dumped ?: debugger->first;
    for (size_t i = 0; dumped && i < run->ranks_reported; i++) {
        const struct remains *remains = data_of(run->processes[i])->remains;

        debugger->name_shared |= remains && run->processes[i] != dumped
                                 && remains->core_file == data_of(dumped)->remains->core_file;
    }
}

static const struct process_record *find_living(const struct run *run, unsigned long rank)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        if (run->rank_rows[i].rank == rank && data_of(process)->pid
            && process->row.ending.kind == ENDING__RUNNING)
            return process;
    }
    return NULL;
}

/* The tree of stacks has its smallest branches first. */
static const struct process_record *choose_living(const struct run *run)
{
    const struct stacks *stacks = stacks_of(run);
    const struct process_record *process = NULL;

    for (size_t i = 0; i < stacks->count && !process; i++) {
        if (i + 1 == stacks->count || stacks->rows[i + 1].depth <= stacks->rows[i].depth)
            process = find_living(run, strtoul(stacks->rows[i].ranks, NULL, 10));
    }
    return process;
}

/* A node that died has left its processes running in its last snapshot. */
static bool job_is_running(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->node_count; i++) {
        const Upload *upload = &analysis->nodes[i]->upload;

        if (*upload->job_state || (upload->final && is_script_step(upload->step_id)))
            return false;
    }
    return true;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct debugger *debugger = run->sections[SECTION_DEBUGGER];

    choose_crashed(run, debugger);
    if (!debugger->process && run->ending.kind == ENDING__RUNNING && job_is_running(analysis))
        debugger->process = choose_living(run);
    return 0;
}

static uint32_t rank_of(const struct run *run, const struct process_record *process)
{
    size_t index = 0;

    while (run->processes[index] != process)
        index++;
    return run->rank_rows[index].rank;
}

struct advice {
    struct phrase text;
    struct phrase command;
};

static void advise_attaching(const struct run *run, const struct process_record *process,
                             struct advice *advice)
{
    const Upload *upload = &process->node->upload;

    advice->text = phrase("If it hangs, this stops rank %u in gdb", rank_of(run, process));
    if (upload->job_id) {
        advice->command = phrase("srun --jobid=%u --overlap -N1 -n1 -w %s --pty ", upload->job_id,
                                 phrase_shell_word(process->row.node).text);
    } else {
        phrase_add(&advice->text, ", on %s", phrase_cut(process->row.node, NODE_COLUMNS).text);
    }
    phrase_add(&advice->text, ":");
    phrase_add(&advice->command, "gdb -p %u", data_of(process)->pid);
}

static void advise_core_file(const struct run *run, const struct debugger *debugger,
                             const char *whose, struct advice *advice)
{
    const struct remains *remains = data_of(debugger->process)->remains;

    if (debugger->process != debugger->first)
        advice->text = phrase("Rank %u crashed first, but its core file is gone. ",
                              rank_of(run, debugger->first));
    phrase_add(&advice->text, "This opens the core file of %s%s:", whose,
               debugger->name_shared ? ", unless another node has overwritten it" : "");
    advice->command =
        phrase("gdb %s -c %s", *remains->program ? phrase_shell_word(remains->program).text : "",
               phrase_shell_word(remains->core_file).text);
}

static void advise_after_crash(const struct run *run, const struct debugger *debugger,
                               struct advice *advice)
{
    const struct process_debugger *data = data_of(debugger->process);
    const struct remains *remains = data->remains;
    struct phrase whose = phrase("rank %u on %s", rank_of(run, debugger->process),
                                 phrase_cut(debugger->process->row.node, NODE_COLUMNS).text);

    if (*remains->core_file) {
        advise_core_file(run, debugger, whose.text, advice);
    } else if (remains->cores_forbidden) {
        advice->text = phrase("To get a core file for gdb, put this before the launch:");
        advice->command = phrase("ulimit -c unlimited");
    } else if (strcmp(remains->core_handler, "systemd-coredump") == 0) {
        advice->text =
            phrase("This opens the core of %s, if systemd there has kept it:", whose.text);
        advice->command = phrase("coredumpctl gdb %u", data->pid);
    } else if (*remains->core_handler) {
        advice->text = phrase("The core of %s (pid %u) went to %s; ask the center's staff for it.",
                              whose.text, data->pid, remains->core_handler);
    } else {
        advice->text = phrase("No core file of %s was found.", whose.text);
    }
}

static json_t *debugger_to_json(const struct run *run, const struct debugger *debugger)
{
    struct fields fields = {json_object()};
    struct advice advice = {{""}, {""}};

    if (debugger->first)
        advise_after_crash(run, debugger, &advice);
    else
        advise_attaching(run, debugger->process, &advice);
    put_count(&fields, "rank", rank_of(run, debugger->process));
    put_text(&fields, "node", debugger->process->row.node);
    put_text(&fields, "text", advice.text.text);
    put_text(&fields, "command", advice.command.text);
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct debugger *debugger = view->run->sections[SECTION_DEBUGGER];

    put_json(object, "debugger",
             debugger->process ? debugger_to_json(view->run, debugger) : json_null());
}

const struct section debugger_section = {
    .name = "debugger",
    .extension = &profile_debugger__descriptor,
    .process_size = sizeof(struct process_debugger),
    .run_size = sizeof(struct debugger),
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .text = &debugger_text,
};
