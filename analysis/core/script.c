/* Names a run for its script or class: every one is otherwise "python3.11" or "java". Python's
 * workers take the name of the script that started them. */
#include <fnmatch.h>

#include "analysis/core/records.h"
#include "common/base/python_command.h"
#include "common/base/script_command.h"

enum role {
    ROLE_OWN,
    ROLE_WORKER,
    ROLE_HELPER, /* it does none of the work itself, though its forks may */
};

/* How multiprocessing, which Dask and PyTorch use, and joblib's loky start their processes. */
static enum role role_of(const char *command)
{
    static const struct {
        const char *pattern;
        enum role role;
    } starts[] = {
        {"* -c from multiprocessing.spawn import spawn_main*", ROLE_WORKER},
        {"* -m *loky.backend.popen_loky_posix *", ROLE_WORKER},
        {"* -c *from multiprocessing.forkserver import main*", ROLE_HELPER},
        {"* -c from *.resource_tracker import main*", ROLE_HELPER},
    };

    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (fnmatch(starts[i].pattern, command, 0) == 0)
            return starts[i].role;
    }
    return ROLE_OWN;
}

static void name_for_script(struct catalog *catalog, const ProfileProcess *process,
                            struct process_record *record)
{
    char command[LIMIT_TEXT_BYTES + 1];
    const char *script = script_of_command(process->program, process->command, command);

    if (script)
        record->program = catalog_text(catalog, script);
}

static void identify_python(struct catalog *catalog, const ProfileProcess *process,
                            struct process_record *record)
{
    enum role role =
        process->forked_from || !record->node->tells_kin ? ROLE_OWN : role_of(process->command);

    if (role != ROLE_OWN && record->parent && !record->parent->plumbing) {
        record->owner = record->parent->owner ? record->parent->owner : record->parent;
        record->spawned = true;
    }
    record->plumbing |= role == ROLE_HELPER;
    if (record->spawned) {
        record->program = record->owner->program;
        record->command = record->owner->command;
        return;
    }
    name_for_script(catalog, process, record);
}

void script_identify(struct catalog *catalog, const ProfileProcess *process,
                     struct process_record *record)
{
    record->program = catalog_text(catalog, process->program);
    if (python_is_interpreter(process->program))
        identify_python(catalog, process, record);
    else
        name_for_script(catalog, process, record);
}
