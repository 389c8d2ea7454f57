/* Every section of a run: one kind of measurement each, in analysis/sections/NAME.
 *
 * They are digested, merged and printed in this order, so a section may use those above it. */
#ifndef SITEPROF_ANALYSIS_CORE_SECTION_LIST_H
#define SITEPROF_ANALYSIS_CORE_SECTION_LIST_H

#define SECTIONS(ROW)                                                                              \
    ROW(SECTION_STOPS, stops_section)                                                              \
    ROW(SECTION_OUTSIDE, outside_section)                                                          \
    ROW(SECTION_WORKLOAD, workload_section)                                                        \
    ROW(SECTION_TASKS, tasks_section)                                                              \
    ROW(SECTION_PACKAGES, packages_section)                                                        \
    ROW(SECTION_SCRIPTING, scripting_section)                                                      \
    ROW(SECTION_COVERAGE, coverage_section)                                                        \
    ROW(SECTION_CALLERS, callers_section)                                                          \
    ROW(SECTION_INSIDE, inside_section)                                                            \
    ROW(SECTION_FORMATTING, formatting_section)                                                    \
    ROW(SECTION_LIBRARIES, libraries_section)                                                      \
    ROW(SECTION_REGIONS, regions_section)                                                          \
    ROW(SECTION_KERNELS, kernels_section)                                                          \
    ROW(SECTION_THREADS, threads_section)                                                          \
    ROW(SECTION_LINES, lines_section)                                                              \
    ROW(SECTION_LOOPS, loops_section)                                                              \
    ROW(SECTION_STACKS, stacks_section)                                                            \
    ROW(SECTION_DEBUGGER, debugger_section)                                                        \
    ROW(SECTION_TIMELINE, timeline_section)                                                        \
    ROW(SECTION_TRAFFIC, traffic_section)                                                          \
    ROW(SECTION_TRACE, trace_section)                                                              \
    ROW(SECTION_COUNTS, counts_section)                                                            \
    ROW(SECTION_NODES, nodes_section)                                                              \
    ROW(SECTION_HEAP, heap_section)                                                                \
    ROW(SECTION_IO, io_section)                                                                    \
    ROW(SECTION_BINDING, binding_section)                                                          \
    ROW(SECTION_RUNTIMES, runtimes_section)                                                        \
    ROW(SECTION_GPUS, gpus_section)                                                                \
    ROW(SECTION_ENERGY, energy_section)                                                            \
    ROW(SECTION_COUNTERS, counters_section)                                                        \
    ROW(SECTION_EXPERIMENT, experiment_section)

#define SECTION_ID(id, section) id,

enum section_id {
    SECTIONS(SECTION_ID) SECTION_COUNT
};

#endif
