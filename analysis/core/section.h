/* What a section gives the analysis: the way of one kind of measurement from a node's profile to
 * the report. Any hook may be NULL. One that returns int fails, with -1, only for lack of memory.
 * docs/contributing.md walks through a section. */
#ifndef SITEPROF_ANALYSIS_CORE_SECTION_H
#define SITEPROF_ANALYSIS_CORE_SECTION_H

#include "analysis/core/records.h"

struct fields;
struct run_json;
struct section_text;

struct section {
    const char *name;

    /* Its message, if that extends ProfileProcess. A test holds all their field numbers apart. */
    const ProtobufCMessageDescriptor *extension;

    /* The sizes of its own structs, which it finds zeroed in process_data() and in run->sections.
     * A run may have 100,000 processes, so the first is kept small. Once a node is digested its
     * structs move, and may be shared: keep no pointer to one, and only read them from then on. */
    size_t process_size;
    size_t run_size;

    /* Whether its part of a profile, which the job's user wrote, is safe for the other hooks.
     * If it lacks the memory to tell, it says no and leaves errno at ENOMEM, as malloc() does. */
    bool (*is_sound)(const ProfileProcess *process, const NodeProfile *profile);

    /* These copy what the merge needs, since the profile is then freed. The second comes after the
     * first has seen all of a node's processes, which is every one but plumbing unless asked for.
     */
    int (*digest)(struct analysis *analysis, const struct digestion *digestion);
    int (*digest_node)(struct analysis *analysis, const struct node_digestion *digestion);
    bool digests_plumbing;

    /* Once for the job, and then for each run when its ranks, times and functions are known. */
    int (*prepare)(struct analysis *analysis);
    int (*merge)(struct analysis *analysis, struct run *run);

    /* For each run, when all are merged and know each other. */
    void (*finish)(struct run *run);

    /* These add fields to the run's object, and to that of each rank that is listed. */
    void (*to_json)(struct fields *object, const struct run_json *view);
    void (*rank_to_json)(struct fields *object, const struct process_record *process);

    /* This adds to the report itself. */
    void (*job_to_json)(struct fields *object, const struct job *job);

    /* The text is made from the JSON alone; see analysis/report/text_parts.h. */
    const struct section_text *text;
};

extern const struct section *const sections[SECTION_COUNT];

#endif
