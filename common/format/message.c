#include "common/format/message.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arena.h"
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

/* A message is thousands of small pieces, which are all freed together. */
struct unpacked {
    struct arena arena;
    double message[];
};

struct budget {
    struct arena arena;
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
    memory = arena_array(&budget->arena, 1, size);
    budget->memory_ran_out |= !memory;
    return memory;
}

static void leave_in_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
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
    struct budget budget = {.bytes = LIMIT_DECODED_BYTES};
    ProtobufCAllocator allocator = {allocate_from_budget, leave_in_arena, &budget};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, size, data);
    struct unpacked *unpacked = message ? malloc(sizeof *unpacked + type->sizeof_message) : NULL;

    if (!unpacked) {
        arena_release(&budget.arena);
        errno = message || budget.memory_ran_out ? ENOMEM : EBADMSG;
        return NULL;
    }
    clean_texts(message);
    unpacked->arena = budget.arena;
    return memcpy(unpacked->message, message, type->sizeof_message);
}

void message_destroy(void *message)
{
    struct unpacked *unpacked;

    if (!message)
        return;
    unpacked = (struct unpacked *)((char *)message - offsetof(struct unpacked, message));
    arena_release(&unpacked->arena);
    free(unpacked);
}
