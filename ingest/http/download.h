/* Answers with a file that is held in memory, and bounds what slow clients can hold together.
 * Thread-safe. */
#ifndef SITEPROF_INGEST_HTTP_DOWNLOAD_H
#define SITEPROF_INGEST_HTTP_DOWNLOAD_H

#include "ingest/http/request.h"

/* Takes a descriptor of its own. While too much is held, the client is told to try again. */
int download_answer(struct request *request, int fd);

#endif
