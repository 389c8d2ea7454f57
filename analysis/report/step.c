#include "analysis/report/step.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"
#include "common/format/upload.h"

static const struct {
    uint32_t id;
    const char *name;
} named_steps[] = {
    {STEP_BATCH, "batch"},
    {STEP_INTERACTIVE, "interactive"},
    {STEP_EXTERN, "extern"},
};

#define NAMED_STEP_COUNT (sizeof named_steps / sizeof *named_steps)

char *step_format(uint32_t step_id, char name[STEP_NAME_SIZE])
{
    snprintf(name, STEP_NAME_SIZE, "%u", step_id);
    for (size_t i = 0; i < NAMED_STEP_COUNT; i++) {
        if (named_steps[i].id == step_id)
            snprintf(name, STEP_NAME_SIZE, "%s", named_steps[i].name);
    }
    return name;
}

bool step_parse(const char *text, uint32_t *step_id)
{
    uint64_t number;

    for (size_t i = 0; i < NAMED_STEP_COUNT; i++) {
        if (strcmp(text, named_steps[i].name) == 0) {
            *step_id = named_steps[i].id;
            return true;
        }
    }
    if (!text_to_number(text, UINT32_MAX, &number))
        return false;
    *step_id = number;
    return true;
}
