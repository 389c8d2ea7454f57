#include "common/format/extension.h"

#include <stdlib.h>
#include <string.h>

#include "common/format/message.h"
#include "profile.pb-c.h"

static int append_fields(ProtobufCMessage *host, const ProtobufCMessage *from, struct arena *arena)
{
    size_t count = host->n_unknown_fields;
    ProtobufCMessageUnknownField *fields =
        arena_array(arena, count + from->n_unknown_fields, sizeof *fields);

    if (!fields)
        return -1;
    for (size_t i = 0; i < count; i++)
        fields[i] = host->unknown_fields[i];
    for (size_t i = 0; i < from->n_unknown_fields; i++) {
        ProtobufCMessageUnknownField *field = &fields[count++];

        *field = from->unknown_fields[i];
        field->data = arena_array(arena, field->len, 1);
        if (!field->data)
            return -1;
        memcpy(field->data, from->unknown_fields[i].data, field->len);
    }
    host->unknown_fields = fields;
    host->n_unknown_fields = count;
    return 0;
}

/* Reads one message's bytes as those of another type. */
static ProtobufCMessage *reinterpret(const ProtobufCMessage *message,
                                     const ProtobufCMessageDescriptor *type)
{
    struct buffer packed = {0};
    ProtobufCMessage *result = NULL;

    if (message_pack(message, &packed) == 0)
        result = message_unpack(type, packed.data, packed.size);
    buffer_release(&packed);
    return result;
}

int extension_add(ProtobufCMessage *host, const ProtobufCMessage *extension, struct arena *arena)
{
    ProtobufCMessage *fields = reinterpret(extension, &no_fields__descriptor);
    int result = fields ? append_fields(host, fields, arena) : -1;

    extension_destroy(fields);
    return result;
}

bool extension_is_present(const ProtobufCMessage *host, const ProtobufCMessageDescriptor *type)
{
    for (size_t i = 0; i < host->n_unknown_fields; i++) {
        if (protobuf_c_message_descriptor_get_field(type, host->unknown_fields[i].tag))
            return true;
    }
    return false;
}

void *extension_unpack(const ProtobufCMessage *host, const ProtobufCMessageDescriptor *type)
{
    NoFields fields = NO_FIELDS__INIT;

    fields.base.n_unknown_fields = host->n_unknown_fields;
    fields.base.unknown_fields = host->unknown_fields;
    return reinterpret(&fields.base, type);
}

void extension_destroy(void *extension)
{
    message_destroy(extension);
}
