/* Sending the whole spool: `siteprof flush`, and the same, briefly, when a job has left a node. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/command/flush.h"
#include "common/site/node_name.h"
#include "spank/node/pace.h"
#include "spank/node/sender.h"

#define EPILOG_MS 2000
#define FLUSH_MS (15 * 60 * 1000L)

static int send_all(struct sender *sender, bool tell_dropped, struct error *err)
{
    struct spool spool;
    int result = spool_open(&spool, sender->node, err);

    if (result == 0 && tell_dropped)
        spool_tell_dropped(&spool, stderr);
    if (result == 0 && (result = sender_send_spool(sender, &spool, "", err)) < 0)
        error_set(err, "%s; %zu left waiting in %s", err->text, spool_count_waiting(&spool),
                  spool.path);
    spool_close(&spool);
    sender_close(sender);
    return result;
}

int command_epilog(struct node *node, struct error *err)
{
    struct sender sender = {.node = node, .deadline = deadline_in(EPILOG_MS)};

    return pace_allows(node, URGENCY_ROUTINE) ? send_all(&sender, false, err) : 0;
}

static bool some_node_has_a_spool(const struct node *node)
{
    char pattern[PATH_MAX];
    glob_t found;
    bool any;

    node_name_expand(pattern, node->config->spool_dir, "*");
    any = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return any;
}

/* Under a wrong name it would make an empty spool, and report that all is sent. */
static int check_name(const struct node *node, bool given, struct error *err)
{
    if (!strstr(node->config->spool_dir, "%n") || access(node->spool_dir, F_OK) == 0
        || errno != ENOENT || (!given && !some_node_has_a_spool(node)))
        return 0;
    return error_set(
        err,
        "there is no spool %s: '%s' is not Slurm's name of this node, or it has had no "
        "profiled job yet; give the name with --node",
        node->spool_dir, node->name);
}

static int flush(const struct flush_request *request)
{
    const char *name = request->node ?: getenv("SLURMD_NODENAME") ?: "";
    struct node node = {0};
    struct sender sender = {
        .node = &node, .deadline = deadline_in(FLUSH_MS), .resends_rejected = request->rejected};
    struct error err;
    int result = node_open(&node, NULL, name, &err);

    signal(SIGPIPE, SIG_IGN);
    if (result == 0)
        result = check_name(&node, request->node != NULL, &err);
    if (result == 0)
        result = pace_check_job_end(&node, &err);
    if (result == 0)
        result = send_all(&sender, true, &err);
    if (result == 0 || sender.sent > 0)
        printf("%zu sent\n", sender.sent);
    if (sender.rejected > 0)
        fprintf(stderr, "siteprof: %zu refused for good, and set aside in %s as *.rejected: %s\n",
                sender.rejected, node.spool_dir, sender.rejection.text);
    if (result < 0)
        fprintf(stderr, "siteprof: %s\n", err.text);
    config_destroy(node.config);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_flush(int argc, char **argv)
{
    struct flush_request request = {0};
    int status = flush_parse(argc, argv, &request);

    if (status != KEEP_GOING)
        return status;
    return flush(&request);
}
