/* The stages of the heap's section. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_HEAP_PARTS_H
#define SITEPROF_ANALYSIS_SECTIONS_HEAP_PARTS_H

#include "analysis/report/fields.h"
#include "analysis/sections/heap/heap.h"

/* digest.c */
bool heap_is_sound(const ProfileProcess *process, const NodeProfile *profile);
int heap_digest(struct analysis *analysis, const struct digestion *digestion);

/* growth.c: for one process, once it has its slices; and for a run whose nodes are known. */
struct steady_growth heap_find_steady_growth(const struct process_heap *heap);
int heap_find_growth(const struct catalog *catalog, const struct run *run,
                     struct heap_growth *growth);

/* json.c and text.c */
void heap_to_json(struct fields *object, const struct run_json *view);
extern const struct section_text heap_text;

#endif
