/* The table of sections, made from section_list.h. */
#include "analysis/core/section.h"

#define DECLARE(id, name) extern const struct section name;
#define ADDRESS(id, name) [id] = &(name),

SECTIONS(DECLARE)

const struct section *const sections[SECTION_COUNT] = {SECTIONS(ADDRESS)};
