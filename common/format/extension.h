/* A measurement's own message inside a shared one, like an extension of proto2, which protobuf-c
 * lacks. The shared message reserves the numbers of its fields, and so carries them as unknown
 * fields. On the wire they are that message's own. */
#ifndef SITEPROF_COMMON_FORMAT_EXTENSION_H
#define SITEPROF_COMMON_FORMAT_EXTENSION_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "common/base/arena.h"

/* Adds a copy of the extension's fields to `host`. The copy is the arena's, so `host` must not be
 * freed by protobuf-c. Fails for lack of memory. */
int extension_add(ProtobufCMessage *host, const ProtobufCMessage *extension, struct arena *arena);

/* Whether `host` has any field of that message. */
bool extension_is_present(const ProtobufCMessage *host, const ProtobufCMessageDescriptor *type);

/* Returns a new message as message_unpack() does, for extension_destroy(). */
void *extension_unpack(const ProtobufCMessage *host, const ProtobufCMessageDescriptor *type);
void extension_destroy(void *extension);

#endif
