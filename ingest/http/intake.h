/* Bounds the memory of the uploads that have been received and not yet stored. Thread-safe. */
#ifndef SITEPROF_INGEST_HTTP_INTAKE_H
#define SITEPROF_INGEST_HTTP_INTAKE_H

#include <stdbool.h>
#include <stddef.h>

/* Before a body is read: waits some seconds for others to be stored, and fails if they are not. */
bool intake_await_room(void);

/* Counts bytes of a body in. Returns false if the daemon now holds more than it ever should. */
bool intake_add(size_t bytes);
void intake_remove(size_t bytes);

#endif
