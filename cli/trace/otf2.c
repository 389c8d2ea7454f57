/* An OTF2 archive, by libotf2. Each process is a location group, and each track a location. Regions
 * have the numbers of the catalog, and communicators those of the trace. */
#include <errno.h>
#include <limits.h>
#include <otf2/otf2.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "cli/trace/view.h"
#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/files.h"

#define ARCHIVE_NAME "traces"

/* The largest definition is a list of all locations. */
#define BYTES_FOR_A_LOCATION 10

/* Release 3 added a last argument to some definitions. */
#if OTF2_VERSION_MAJOR >= 3
#define SINCE_3(argument) , argument
#else
#define SINCE_3(argument)
#endif

struct collective_type {
    const char *name;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

static const struct collective_type collectives[] = {
    {"MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"MPI_Reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
     OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"MPI_Scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"MPI_Exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
};

struct location {
    uint32_t process;
    const struct track *track;
    uint64_t events;
};

struct region {
    uint32_t function;
    bool is_call; /* else it is sampled */
    const struct collective_type *collective;
};

struct otf2_writer {
    const struct trace *trace;
    OTF2_Archive *archive;
    OTF2_EvtWriter *events; /* of the location at hand */
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef strings;
    VECTOR(struct location) locations;
    VECTOR(struct region) regions;
    uint32_t *region_of; /* by function times two, plus one for a call: its number plus one */
    struct error *err;
    bool failed;
};

static void fail(struct otf2_writer *writer, const char *cause)
{
    if (!writer->failed)
        error_set(writer->err, "%s", cause);
    writer->failed = true;
}

/* libotf2 calls this for each of its failures, so their results need no checks. */
static OTF2_ErrorCode note_failure(void *writer, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)file;
    (void)line;
    (void)function;
    (void)format;
    (void)arguments;
    if (code != OTF2_WARNING && code != OTF2_DEPRECATED)
        fail(writer, OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context;
    (void)type;
    (void)location;
    (void)caller;
    (void) final;
    return OTF2_FLUSH;
}

static const struct collective_type *find_collective(const char *name)
{
    for (size_t i = 0; i < sizeof collectives / sizeof *collectives; i++) {
        if (strcmp(collectives[i].name, name) == 0)
            return &collectives[i];
    }
    return NULL;
}

static OTF2_RegionRef find_region(struct otf2_writer *writer, uint32_t function, bool is_call)
{
    uint32_t *number = &writer->region_of[2 * function + is_call];
    struct region region = {function, is_call, NULL};

    if (*number == 0) {
        if (is_call)
            region.collective = find_collective(trace_function(writer->trace, function)->name);
        /* There is room for all. */
        writer->regions.items[writer->regions.count++] = region;
        *number = (uint32_t)writer->regions.count;
    }
    return *number - 1;
}

static void put_slice(void *context, bool enters, uint32_t function, uint64_t time_ns)
{
    struct otf2_writer *writer = context;
    OTF2_RegionRef region = find_region(writer, function, false);

    if (enters)
        OTF2_EvtWriter_Enter(writer->events, NULL, time_ns, region);
    else
        OTF2_EvtWriter_Leave(writer->events, NULL, time_ns, region);
}

static uint32_t rank_of_root(const struct trace *trace, const struct transfer *transfer)
{
    const index_list *members = &trace->comms.items[transfer_member(trace, transfer)->comm].members;

    /* Ranks fall short of positions only by the members that the trace lacks. */
    for (size_t rank = lesser(transfer->peer + 1ULL, members->count);
         transfer->peer != TRACE_ANY && rank-- > 0;) {
        if (trace->members.items[members->items[rank]].position == transfer->peer)
            return (uint32_t)rank;
    }
    return OTF2_UNDEFINED_UINT32;
}

static void put_collective(const struct otf2_writer *writer, const struct trace_call *call,
                           const struct transfer *transfer, const struct collective_type *type)
{
    OTF2_EvtWriter_MpiCollectiveBegin(writer->events, NULL, call->start_ns);
    OTF2_EvtWriter_MpiCollectiveEnd(
        writer->events, NULL, call->end_ns, type->operation,
        transfer_member(writer->trace, transfer)->comm, rank_of_root(writer->trace, transfer),
        type->role == OTF2_REGION_ROLE_COLL_ONE2ALL ? 0 : transfer->bytes,
        type->role == OTF2_REGION_ROLE_COLL_ALL2ONE ? 0 : transfer->bytes);
}

static void put_message(const struct otf2_writer *writer, const struct trace_call *call,
                        const struct mark *mark)
{
    const struct trace *trace = writer->trace;
    const struct transfer *transfer = &trace->transfers.items[mark->transfer];
    const struct meeting *meeting = &trace->meetings.items[transfer->meeting];
    const struct member *sender = transfer_member(trace, &trace->transfers.items[meeting->first]);
    const struct member *receiver = transfer_member(trace, &trace->transfers.items[meeting->last]);

    if (mark->kind == MARK_SEND)
        OTF2_EvtWriter_MpiSend(writer->events, NULL, call->start_ns, receiver->rank, sender->comm,
                               transfer->tag, transfer->bytes);
    else if (mark->kind == MARK_POST)
        OTF2_EvtWriter_MpiIrecvRequest(writer->events, NULL, call->start_ns, transfer->meeting);
    else if (transfer_was_posted_earlier(transfer))
        OTF2_EvtWriter_MpiIrecv(writer->events, NULL, call->end_ns, sender->rank, sender->comm,
                                transfer->tag, transfer->bytes, transfer->meeting);
    else
        OTF2_EvtWriter_MpiRecv(writer->events, NULL, call->end_ns, sender->rank, sender->comm,
                               transfer->tag, transfer->bytes);
}

static void put_calls(struct otf2_writer *writer, const struct track *track)
{
    size_t next = 0;

    for (uint32_t i = 0; i < track->calls.count && !writer->failed; i++) {
        const struct trace_call *call = &track->calls.items[i];
        OTF2_RegionRef region = find_region(writer, call->function, true);
        const struct collective_type *type = writer->regions.items[region].collective;

        OTF2_EvtWriter_Enter(writer->events, NULL, call->start_ns, region);
        for (size_t end = next + view_count_marks(track, next, i); next < end; next++) {
            const struct mark *mark = &track->marks.items[next];

            if (mark->kind != MARK_COLLECTIVE)
                put_message(writer, call, mark);
            else if (type)
                put_collective(writer, call, &writer->trace->transfers.items[mark->transfer], type);
        }
        OTF2_EvtWriter_Leave(writer->events, NULL, call->end_ns, region);
    }
}

/* Readers expect a file of definitions for each location, even an empty one. */
static void put_locations(struct otf2_writer *writer)
{
    OTF2_Archive_OpenEvtFiles(writer->archive);
    OTF2_Archive_OpenDefFiles(writer->archive);
    for (size_t i = 0; i < writer->locations.count && !writer->failed; i++) {
        struct location *location = &writer->locations.items[i];

        writer->events = OTF2_Archive_GetEvtWriter(writer->archive, i);
        if (!writer->events) {
            fail(writer, "libotf2 gave no writer");
            return;
        }
        view_slices(writer->trace, location->track, put_slice, writer);
        put_calls(writer, location->track);
        OTF2_EvtWriter_GetNumberOfEvents(writer->events, &location->events);
        OTF2_Archive_CloseEvtWriter(writer->archive, writer->events);
        OTF2_Archive_CloseDefWriter(writer->archive, OTF2_Archive_GetDefWriter(writer->archive, i));
    }
    OTF2_Archive_CloseEvtFiles(writer->archive);
    OTF2_Archive_CloseDefFiles(writer->archive);
}

static OTF2_StringRef define_text(struct otf2_writer *writer, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(writer->definitions, writer->strings, text);
    return writer->strings++;
}

static void define_system(struct otf2_writer *writer)
{
    const struct trace *trace = writer->trace;
    OTF2_StringRef machine = define_text(writer, "machine");
    OTF2_StringRef node = define_text(writer, "node");

    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t i = 0; i < trace->nodes.count; i++)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(
            writer->definitions, i + 1, define_text(writer, trace->nodes.items[i]), node, 0);
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];

        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer->definitions, i, define_text(writer, view_process_name(process).text),
            OTF2_LOCATION_GROUP_TYPE_PROCESS,
            process->node + 1 SINCE_3(OTF2_UNDEFINED_LOCATION_GROUP));
    }
    for (size_t i = 0; i < writer->locations.count; i++) {
        const struct location *location = &writer->locations.items[i];

        OTF2_GlobalDefWriter_WriteLocation(
            writer->definitions, i, define_text(writer, view_track_name(location->track).text),
            OTF2_LOCATION_TYPE_CPU_THREAD, location->events, location->process);
    }
}

static void define_regions(struct otf2_writer *writer)
{
    OTF2_StringRef empty = define_text(writer, "");

    for (uint32_t i = 0; i < writer->regions.count; i++) {
        const struct region *region = &writer->regions.items[i];
        const struct known_function *function = trace_function(writer->trace, region->function);
        OTF2_StringRef name = define_text(writer, function->name);

        OTF2_GlobalDefWriter_WriteRegion(
            writer->definitions, i, name, name,
            *function->library ? define_text(writer, function->library) : empty,
            region->collective ? region->collective->role : OTF2_REGION_ROLE_FUNCTION,
            region->is_call ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_SAMPLING, OTF2_REGION_FLAG_NONE,
            empty, 0, 0);
    }
}

/* Group 0 lists a location for each process that has MPI calls. Fills in each one's place there. */
static void define_mpi_locations(struct otf2_writer *writer, uint64_t *list, uint64_t *place_of)
{
    uint32_t last_process = NO_INDEX;
    uint32_t count = 0;

    for (size_t i = 0; i < writer->locations.count; i++) {
        const struct location *location = &writer->locations.items[i];

        if (location->track->ring == NO_INDEX || location->process == last_process)
            continue;
        last_process = location->process;
        place_of[last_process] = count;
        list[count++] = i;
    }
    OTF2_GlobalDefWriter_WriteGroup(writer->definitions, 0, define_text(writer, "MPI ranks"),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, count, list);
}

static void define_comm(struct otf2_writer *writer, uint32_t number, uint64_t *list,
                        const uint64_t *place_of)
{
    const struct member *all = writer->trace->members.items;
    const index_list *members = &writer->trace->comms.items[number].members;
    bool is_world = all[members->items[0]].sort == TRACE_COMM_WORLD;
    OTF2_StringRef name =
        define_text(writer, is_world ? "MPI_COMM_WORLD" : phrase("communicator %u", number).text);

    for (size_t i = 0; i < members->count; i++)
        list[i] = place_of[all[members->items[i]].process];
    OTF2_GlobalDefWriter_WriteGroup(writer->definitions, number + 1, name,
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)members->count, list);
    OTF2_GlobalDefWriter_WriteComm(writer->definitions, number, name, number + 1,
                                   OTF2_UNDEFINED_COMM SINCE_3(OTF2_COMM_FLAG_NONE));
}

static void define_comms(struct otf2_writer *writer)
{
    const struct trace *trace = writer->trace;
    uint64_t *list = calloc(trace->processes.count + trace->members.count, sizeof *list);
    uint64_t *place_of = calloc(trace->processes.count, sizeof *place_of);

    if (!list || !place_of)
        fail(writer, TRACE_NO_MEMORY);
    else if (trace->comms.count > 0)
        define_mpi_locations(writer, list, place_of);
    for (uint32_t i = 0; list && place_of && i < trace->comms.count; i++)
        define_comm(writer, i, list, place_of);
    free(list);
    free(place_of);
}

static void define_all(struct otf2_writer *writer)
{
    const struct trace *trace = writer->trace;

    writer->definitions = OTF2_Archive_GetGlobalDefWriter(writer->archive);
    if (!writer->definitions) {
        fail(writer, "libotf2 gave no writer");
        return;
    }
    OTF2_GlobalDefWriter_WriteClockProperties(writer->definitions, NS_PER_S, trace->start_ns,
                                              trace->end_ns
                                                  - trace->start_ns SINCE_3(trace->start_ns));
    OTF2_GlobalDefWriter_WriteParadigm(writer->definitions, OTF2_PARADIGM_MPI,
                                       define_text(writer, "MPI"), OTF2_PARADIGM_CLASS_PROCESS);
    define_system(writer);
    define_regions(writer);
    define_comms(writer);
}

static bool list_locations(struct otf2_writer *writer)
{
    bool whole = true;

    for (uint32_t i = 0; whole && i < writer->trace->processes.count; i++) {
        const struct trace_process *process = &writer->trace->processes.items[i];
        uint32_t *order = view_order_tracks(process);

        whole = order && vector_reserve(&writer->locations, process->tracks.count) == 0;
        for (size_t k = 0; whole && k < process->tracks.count; k++)
            writer->locations.items[writer->locations.count++] =
                (struct location){i, &process->tracks.items[order[k]], 0};
        free(order);
    }
    return whole;
}

static void write_archive(struct otf2_writer *writer, const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    uint64_t definition_bytes =
        OTF2_CHUNK_SIZE_MIN + BYTES_FOR_A_LOCATION * writer->locations.count;

    writer->archive = OTF2_Archive_Open(
        folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
        lesser(definition_bytes, OTF2_CHUNK_SIZE_MAX), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!writer->archive) {
        fail(writer, "libotf2 gave no archive");
        return;
    }
    OTF2_Archive_SetFlushCallbacks(writer->archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive);
    OTF2_Archive_SetCreator(writer->archive, "siteprof " SITEPROF_VERSION);
    if (!writer->failed)
        put_locations(writer);
    if (!writer->failed)
        define_all(writer);
    OTF2_Archive_Close(writer->archive);
}

static int write_otf2(const struct trace *trace, const char *folder, FILE *out, struct error *err)
{
    size_t regions = 2 * catalog_function_count(trace->catalog);
    struct otf2_writer writer = {.trace = trace, .err = err};
    char events_folder[PATH_MAX];

    (void)out;
    snprintf(events_folder, sizeof events_folder, "%s/" ARCHIVE_NAME, folder);
    if (access(events_folder, F_OK) == 0)
        return error_set(err, "%s holds an archive already: remove it, or name another folder",
                         folder);
    if (make_folders(folder, 0777) < 0)
        return error_set(err, "cannot make the folder %s (%s)", folder, strerror(errno));
    writer.region_of = calloc(regions, sizeof *writer.region_of);
    OTF2_Error_RegisterCallback(note_failure, &writer);
    if (writer.region_of && vector_reserve(&writer.regions, regions) == 0
        && list_locations(&writer))
        write_archive(&writer, folder);
    else
        fail(&writer, TRACE_NO_MEMORY);
    OTF2_Error_RegisterCallback(NULL, NULL);
    free(writer.region_of);
    vector_release(&writer.regions);
    vector_release(&writer.locations);
    return writer.failed ? error_set(err, "cannot write in %s (%s)", folder, err->text) : 0;
}

const struct trace_format trace_otf2 = {.name = "otf2", .to_folder = true, .write = write_otf2};
