#include "common/base/process_stat.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"

/* The kernel's PF_EXITING and PF_FORKNOEXEC. */
#define FLAG_EXITING 0x4
#define FLAG_FORK_WITHOUT_EXEC 0x40

/* As proc(5) numbers them. */
enum stat_field {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_USER_TICKS = 14,
    STAT_SYSTEM_TICKS = 15,
    STAT_CHILDREN_USER_TICKS = 16,
    STAT_CHILDREN_SYSTEM_TICKS = 17,
    STAT_THREADS = 20,
    STAT_START_TICKS = 22,
    STAT_CODE_START = 26,
    STAT_ARGUMENTS_START = 48,
    STAT_WAIT_STATUS = 52,
    STAT_FIELDS
};

bool process_stat_read(int folder_fd, const char *name, struct process_stat *stat)
{
    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t field[STAT_FIELDS] = {0};
    uint64_t asleep_ns = excess(clock_ns(CLOCK_BOOTTIME), clock_ns(CLOCK_MONOTONIC));
    int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC);
    char text[1024] = "";
    char *at;
    char state;

    /* The name, in brackets, may hold anything. The state follows it. */
    at = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close_if_open(fd);
    if (!at || strlen(at) < strlen(") S"))
        return false;
    state = at[2];
    at += strlen(") S");
    for (int i = STAT_STATE + 1; i < STAT_FIELDS; i++)
        field[i] = strtoull(at, &at, 10);
    *stat = (struct process_stat){
        .ended = (state == 'Z' || state == 'X') && field[STAT_THREADS] <= 1,
        .ending = field[STAT_FLAGS] & FLAG_EXITING,
        .is_fork = field[STAT_FLAGS] & FLAG_FORK_WITHOUT_EXEC,
        .wait_status = -1,
        .parent = (uint32_t)field[STAT_PARENT],
        .start_ns = excess(field[STAT_START_TICKS] * tick_ns + tick_ns / 2, asleep_ns),
        .user_us = field[STAT_USER_TICKS] * tick_ns / NS_PER_US,
        .system_us = field[STAT_SYSTEM_TICKS] * tick_ns / NS_PER_US,
        .children_us = (field[STAT_CHILDREN_USER_TICKS] + field[STAT_CHILDREN_SYSTEM_TICKS])
                       * tick_ns / NS_PER_US,
    };
    /* Where that is withheld it reads 1, and during an exec or an exit 0. */
    stat->in_exec = field[STAT_CODE_START] == 0 && !stat->ending;
    if (field[STAT_CODE_START] > 1)
        stat->program = hash_number(hash_number(field[STAT_START_TICKS], field[STAT_CODE_START]),
                                    field[STAT_ARGUMENTS_START])
                        | 1;
    /* A main thread may also end by itself, with 0. */
    if (stat->ending && field[STAT_CODE_START] != 1
        && (field[STAT_WAIT_STATUS] || field[STAT_THREADS] <= 1))
        stat->wait_status = (int)field[STAT_WAIT_STATUS];
    return true;
}
