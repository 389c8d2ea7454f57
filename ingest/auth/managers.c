#include "ingest/auth/managers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "ingest/auth/users.h"
#include "ingest/slurm/command.h"

#define COMMAND_WAIT_MS 20000
#define ANSWER_LIFE_MS (3600 * 1000)

struct coordinators {
    struct buffer pairs; /* written like the config's managers */
    int64_t valid_until;
};

struct managers {
    const struct clusters *clusters;
    pthread_rwlock_t lock;
    struct coordinators of_cluster[];
};

struct managers *managers_create(const struct clusters *clusters, struct error *err)
{
    struct managers *managers =
        calloc(1, sizeof *managers + clusters->count * sizeof(struct coordinators));

    if (!managers) {
        error_set(err, "out of memory for the accounts' managers");
        return NULL;
    }
    managers->clusters = clusters;
    pthread_rwlock_init(&managers->lock, NULL);
    return managers;
}

void managers_destroy(struct managers *managers)
{
    if (!managers)
        return;
    for (size_t i = 0; i < managers->clusters->count; i++)
        buffer_release(&managers->of_cluster[i].pairs);
    pthread_rwlock_destroy(&managers->lock);
    free(managers);
}

static int append_item(struct buffer *list, const char *first, char joint, const char *second)
{
    if (buffer_append(list, first, strlen(first)) < 0 || buffer_append(list, &joint, 1) < 0
        || buffer_append(list, second, strlen(second)) < 0)
        return -1;
    return buffer_append(list, ",", 1);
}

/* A line reads "ACCOUNT|USER,USER". Names that would mean something else in a list are left out. */
static int read_line(char *line, struct buffer *pairs)
{
    const char *account = strsep(&line, "|");
    const char *user;

    if (!*account || strpbrk(account, ",:"))
        return 0;
    while ((user = strsep(&line, ",")))
        if (*user && users_is_plain_name(user) && append_item(pairs, account, ':', user) < 0)
            return -1;
    return 0;
}

int managers_ask_slurm(struct managers *managers, const struct cluster *cluster, int stop_fd,
                       struct error *err)
{
    const char *const argv[] = {"sacctmgr",
                                "--noheader",
                                "--parsable2",
                                "show",
                                "account",
                                "withcoord",
                                "format=Account,Coordinators",
                                NULL};
    struct coordinators *known = &managers->of_cluster[cluster - managers->clusters->list];
    struct buffer output = {0};
    struct buffer pairs = {0};
    int result =
        command_run(argv, cluster->slurm_conf, deadline_in(COMMAND_WAIT_MS), stop_fd, &output, err);

    for (char *rest = output.data; result == 0 && rest;)
        if (read_line(strsep(&rest, "\n"), &pairs) < 0)
            result = error_set(err, "out of memory");
    buffer_release(&output);
    if (result < 0) {
        buffer_release(&pairs);
        return error_set(err, "cannot ask Slurm for the coordinators of %s: %s", cluster->name,
                         err->text);
    }
    pthread_rwlock_wrlock(&managers->lock);
    buffer_release(&known->pairs);
    *known = (struct coordinators){pairs, deadline_in(ANSWER_LIFE_MS)};
    pthread_rwlock_unlock(&managers->lock);
    return 0;
}

/* Slurm may list thousands, so a plain name is compared with the asker's and not looked up. */
static int list_matches(const char *pairs, const struct cluster *cluster, uid_t uid,
                        struct buffer *accounts)
{
    char name[USERS_NAME_SIZE];
    char *copy;
    char *user;
    int result = 0;

    if (!pairs || !*pairs)
        return 0;
    users_find_name(uid, name);
    if ((!*name && errno == ENOMEM) || !(copy = strdup(pairs)))
        return -1;
    for (char *rest = copy; result == 0 && (user = strsep(&rest, ",")) && *user;) {
        const char *account = strsep(&user, ":");
        bool by_name = users_is_plain_name(user);

        if (by_name ? strcmp(user, name) == 0 : users_include(user, uid))
            result = append_item(accounts, cluster->name, '/', account);
        else if (!by_name && errno == ENOMEM)
            result = -1;
    }
    free(copy);
    return result;
}

int managers_list_accounts(struct managers *managers, const struct cluster *key_holder, uid_t uid,
                           struct buffer *accounts)
{
    int failed = 0;

    pthread_rwlock_rdlock(&managers->lock);
    for (size_t i = 0; i < managers->clusters->count; i++) {
        const struct cluster *cluster = &managers->clusters->list[i];
        const struct coordinators *known = &managers->of_cluster[i];

        if (cluster->key_holder != key_holder)
            continue;
        failed |= list_matches(cluster->managers, cluster, uid, accounts);
        if (deadline_left_ms(known->valid_until) > 0)
            failed |= list_matches(known->pairs.data, cluster, uid, accounts);
    }
    pthread_rwlock_unlock(&managers->lock);
    return failed;
}
