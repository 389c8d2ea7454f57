/* Who is asking, and what they may do. Every such decision is made here. */
#ifndef SITEPROF_INGEST_AUTH_ACCESS_H
#define SITEPROF_INGEST_AUTH_ACCESS_H

#include "ingest/http/request.h"

enum audience {
    AUDIENCE_ANYONE,
    AUDIENCE_USERS,
    AUDIENCE_USERS_BY_MUNGE,
    AUDIENCE_NODES,
};

/* Before the body is read: establishes request->asker, or refuses the request. */
int access_admit(struct request *request, enum audience audience);
/* After it: refuses the request if its credential was made for another. */
int access_confirm(struct request *request);

/* For a job that the asker may not read: the link that came with their login takes its place, and
 * the next call changes them back. Returns false if they brought only one proof. */
bool access_use_other_proof(struct request *request);

/* Returns the cluster that an upload is for, or refuses it. The asker's key decides; `named`, from
 * the envelope, only chooses among clusters that share the key. */
const char *access_upload_cluster(struct request *request, const char *named);

/* Adds the four parameters by which sql/functions/1_access/1_rule.sql limits the asker's view. */
void access_add_scope(struct db_params *params, const struct request *request);

/* Refuses a question across jobs from a link that opens only one. */
int access_allow_questions(struct request *request);

/* Refuses all but staff. */
int access_allow_staff_to_change(struct request *request);

/* "staff", "manager", "user", or "job" for a link to one job. */
const char *access_role(const struct request *request);

/* Makes the secret for a link to a job that the asker may see. Returns false if links carry none.
 */
bool access_make_link(const struct request *request, int64_t stored_id, const char *cluster,
                      uid_t owner, char text[TOKEN_MAX_BYTES]);

/* Makes the secret of a short-lived link that acts as the asker, or refuses the request. */
int access_make_login(struct request *request, int64_t *expires_s, char text[TOKEN_MAX_BYTES]);

#endif
