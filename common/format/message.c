#include "common/format/message.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/base/limits.h"
#include "common/base/text.h"

int message_pack(const ProtobufCMessage *message, struct buffer *out)
{
    uint8_t *packed = malloc(protobuf_c_message_get_packed_size(message) + 1);
    int result;

    if (!packed)
        return -1;
    result = buffer_append(out, packed, protobuf_c_message_pack(message, packed));
    free(packed);
    return result;
}

struct budget {
    size_t bytes;
    bool memory_ran_out; /* which is not the input's fault */
};

/* Two bytes on the wire can ask for a whole struct, so the input's size alone bounds too little. */
static void *allocate_from_budget(void *context, size_t size)
{
    struct budget *budget = context;
    size_t cost = size + 16;
    void *memory;

    if (cost > budget->bytes)
        return NULL;
    budget->bytes -= cost;
    memory = malloc(size);
    budget->memory_ran_out |= !memory;
    return memory;
}

static void release(void *context, void *memory)
{
    (void)context;
    free(memory);
}

/* Recurses as deep as the schema nests, which no input can change. */
static void clean_texts(ProtobufCMessage *message) // NOLINT(misc-no-recursion)
{
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        void **values = (void **)((char *)message + field->offset);
        size_t count = 1;

        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            count = *(size_t *)((char *)message + field->quantifier_offset);
            values = *values;
        }
        for (size_t j = 0; j < count && values[j]; j++) {
            if (field->type == PROTOBUF_C_TYPE_STRING)
                text_make_printable(values[j], LIMIT_TEXT_BYTES);
            else
                clean_texts(values[j]);
        }
    }
}

ProtobufCMessage *message_unpack(const ProtobufCMessageDescriptor *type, const void *data,
                                 size_t size)
{
    struct budget budget = {LIMIT_DECODED_BYTES, false};
    ProtobufCAllocator allocator = {allocate_from_budget, release, &budget};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, size, data);

    if (message)
        clean_texts(message);
    else
        errno = budget.memory_ran_out ? ENOMEM : EBADMSG;
    return message;
}
