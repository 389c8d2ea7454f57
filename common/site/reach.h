/* The checks that a node and the server share: MUNGE, the way to siteprofd, and clocks. */
#ifndef SITEPROF_COMMON_SITE_REACH_H
#define SITEPROF_COMMON_SITE_REACH_H

#include "common/site/checkup.h"
#include "common/site/client.h"

/* Like client_request(), with any failure as what was found. Release the reply's body. */
int checkup_request(struct diagnosis *diagnosis, const char *path, const struct buffer *body,
                    struct reply *reply);

enum verdict check_munge(struct diagnosis *diagnosis);
enum verdict check_daemon(struct diagnosis *diagnosis);
enum verdict check_clock_against_daemon(struct diagnosis *diagnosis);

/* `other` told its time after this machine's was `before_s`. */
enum verdict diagnose_clock(struct diagnosis *diagnosis, const char *other, int64_t before_s,
                            int64_t other_s);

#endif
