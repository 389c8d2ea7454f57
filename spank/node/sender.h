/* Sends uploads to the server. One leaves the spool only when the server has acknowledged it. */
#ifndef SITEPROF_SPANK_NODE_SENDER_H
#define SITEPROF_SPANK_NODE_SENDER_H

#include "common/site/client.h"
#include "spank/node/spool.h"

/* Start with the first three alone. */
struct sender {
    const struct node *node;
    int64_t deadline;
    bool resends_rejected;
    bool relies_on_none; /* it also sends what another sender has taken, who may yet fail */
    struct client *client;
    size_t sent;
    size_t rejected;
    struct error rejection; /* the server's reason for the last one */
};

/* Sends the waiting uploads whose names begin with `prefix`, oldest first. Fails, with the rest
 * left waiting, at the first that a later try might deliver. */
int sender_send_spool(struct sender *sender, struct spool *spool, const char *prefix,
                      struct error *err);

/* For an upload that the spool had no room for. */
int sender_send_bytes(struct sender *sender, const struct buffer *encoded, struct error *err);

void sender_close(struct sender *sender);

#endif
