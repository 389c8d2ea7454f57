/* The commands of `siteprof`. Each row is in the file that carries it out. */
#ifndef SITEPROF_CLI_COMMANDS_H
#define SITEPROF_CLI_COMMANDS_H

#include "common/command/command.h"

extern const struct command report_command;
extern const struct command stacks_command;
extern const struct command annotate_command;
extern const struct command loops_command;
extern const struct command export_command;
extern const struct command rank_order_command;
extern const struct command jobs_command;
extern const struct command digest_command;
extern const struct command acknowledge_command;
extern const struct command remerge_command;
extern const struct command compare_command;
extern const struct command run_command;
extern const struct command login_command;
extern const struct command sandbox_command;
extern const struct command doctor_command;

/* Those that ask one of the server's questions. Returns NULL after the last. */
const struct command *question_command_at(size_t index);

#endif
