/* Packing and unpacking any protobuf message, within a bound on memory. */
#ifndef SITEPROF_COMMON_FORMAT_MESSAGE_H
#define SITEPROF_COMMON_FORMAT_MESSAGE_H

#include <protobuf-c/protobuf-c.h>

#include "common/base/buffer.h"

int message_pack(const ProtobufCMessage *message, struct buffer *out);

/* Makes every text in the message printable and at most LIMIT_TEXT_BYTES long. Returns NULL
 * with errno EBADMSG for damaged data, and for data that would take more than LIMIT_DECODED_BYTES;
 * and with ENOMEM for lack of memory. */
ProtobufCMessage *message_unpack(const ProtobufCMessageDescriptor *type, const void *data,
                                 size_t size);

/* Only for what message_unpack() gave, or NULL. */
void message_destroy(void *message);

#endif
