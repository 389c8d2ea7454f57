/* What mode full counted, as JSON: MPI calls, the binned matrix and files. */
#include <math.h>
#include <stdlib.h>

#include "analysis/report/fields.h"
#include "analysis/sections/traffic/traffic.h"

#define CALLS_BY_RANK 20

struct cell {
    double bytes;
    double messages;
};

static json_t *sizes_to_json(const struct mpi_call_row *row)
{
    struct fields list = {json_array()};

    for (int i = 0; i < LIMIT_SIZE_CLASSES; i++) {
        struct fields fields;

        if (row->sizes[i] == 0)
            continue;
        fields.json = json_object();
        put_count(&fields, "min_bytes", (1ULL << i) / 2);
        put_count(&fields, "max_bytes", (1ULL << i) - 1);
        put_amount(&fields, "messages", row->sizes[i]);
        put_item(&list, fields.json);
    }
    return list.json;
}

static void put_by_rank(struct fields *object, const struct mpi_call_row *row,
                        const struct choice *ranks)
{
    struct fields calls = {json_array()};
    struct fields times = {json_array()};
    struct fields bytes = {json_array()};

    for (size_t i = 0; ranks->indexes && i < ranks->count; i++) {
        const struct call_share *share = &row->by_rank[ranks->indexes[i]];

        put_item(&calls, amount_to_json(share->calls));
        put_item(&times, figure_to_json(share->time_s));
        put_item(&bytes, amount_to_json(share->bytes));
    }
    put_json(object, "calls_by_rank", calls.json);
    put_json(object, "time_by_rank_s", times.json);
    put_json(object, "bytes_by_rank", bytes.json);
}

static json_t *calls_to_json(const struct mpi_traffic *traffic, const struct choice *ranks)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < traffic->call_count; i++) {
        const struct mpi_call_row *row = &traffic->calls[i];
        struct fields fields = {json_object()};

        put_json(&fields, "name", json_string(row->name));
        put_spread(&fields, "calls", &row->calls);
        put_spread(&fields, "time_s", &row->time_s);
        put_spread(&fields, "bytes", &row->bytes);
        put_amount(&fields, "total_calls", row->total_calls);
        put_amount(&fields, "total_bytes", row->total_bytes);
        put_spread(&fields, "wait_s", &row->wait_s);
        put_figure(&fields, "operation_s", row->time_s.mean - row->wait_s.mean);
        put_json(&fields, "sizes", sizes_to_json(row));
        if (i < CALLS_BY_RANK)
            put_by_rank(&fields, row, ranks);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *cells_to_json(const struct matrix *matrix, size_t bins, size_t ranks_per_bin)
{
    struct cell *cells = calloc(bins * bins + 1, sizeof *cells);
    struct fields list = {cells ? json_array() : NULL};

    for (size_t i = 0; cells && i < matrix->pair_count; i++) {
        const struct rank_pair *pair = &matrix->pairs[i];
        struct cell *cell = &cells[pair->from / ranks_per_bin * bins + pair->to / ranks_per_bin];

        cell->bytes += (double)pair->bytes;
        cell->messages += (double)pair->messages;
    }
    for (size_t i = 0; cells && i < bins * bins; i++) {
        struct fields fields;

        if (cells[i].messages == 0 && cells[i].bytes == 0)
            continue;
        fields.json = json_object();
        put_count(&fields, "from", i / bins);
        put_count(&fields, "to", i % bins);
        put_amount(&fields, "bytes", cells[i].bytes);
        put_amount(&fields, "messages", cells[i].messages);
        put_item(&list, fields.json);
    }
    free(cells);
    return list.json;
}

static json_t *matrix_to_json(const struct matrix *matrix, size_t most_bins)
{
    struct fields fields;
    size_t ranks_per_bin = (matrix->ranks + most_bins - 1) / most_bins;
    size_t bins;

    if (ranks_per_bin == 0 || (matrix->pair_count == 0 && matrix->unplaced_bytes == 0))
        return json_null();
    bins = (matrix->ranks + ranks_per_bin - 1) / ranks_per_bin;
    fields.json = json_object();
    put_count(&fields, "ranks", matrix->ranks);
    put_count(&fields, "ranks_per_bin", ranks_per_bin);
    put_count(&fields, "bins", bins);
    put_json(&fields, "cells", cells_to_json(matrix, bins, ranks_per_bin));
    put_count(&fields, "pairs", matrix->pair_count);
    put_amount(&fields, "bytes", matrix->bytes);
    put_amount(&fields, "messages", matrix->messages);
    put_amount(&fields, "within_nodes_bytes", matrix->within_nodes_bytes);
    put_amount(&fields, "between_nodes_bytes", matrix->between_nodes_bytes);
    put_amount(&fields, "unplaced_bytes", matrix->unplaced_bytes);
    return fields.json;
}

static json_t *mpi_to_json(const struct mpi_traffic *traffic, const struct choice *ranks,
                           const struct run_bounds *bounds)
{
    static const char *const reasons[] = {
        [NOT_COUNTED_UNSEEN] = "unseen",
        [NOT_COUNTED_UNRECOGNISED] = "unrecognised",
        [NOT_COUNTED_BYPASSED] = "bypassed",
        [NOT_COUNTED_NO_ROOM] = "no_room",
    };
    struct fields fields = {json_object()};

    put_text(&fields, "not_counted", reasons[traffic->not_counted]);
    put_count(&fields, "ranks_counted", traffic->ranks_counted);
    put_json(&fields, "calls", calls_to_json(traffic, ranks));
    put_json(&fields, "matrix", matrix_to_json(&traffic->matrix, bounds->bins));
    return fields.json;
}

static json_t *file_to_json(const struct file_row *row, bool ranks_known)
{
    struct fields fields = {json_object()};

    put_text(&fields, "path", row->path);
    put_amount(&fields, "ranks", ranks_known ? (double)row->ranks : NAN);
    put_amount(&fields, "opens", row->opens);
    put_amount(&fields, "reads", row->reads);
    put_amount(&fields, "writes", row->writes);
    put_amount(&fields, "read_bytes", row->read_bytes);
    put_amount(&fields, "written_bytes", row->written_bytes);
    put_amount(&fields, "tiny_writes", row->tiny_writes);
    put_figure(&fields, "read_s", row->read_s);
    put_figure(&fields, "write_s", row->write_s);
    put_figure(&fields, "other_s", row->other_s);
    put_figure(&fields, "time_s", file_row_time_s(row));
    put_amount(&fields, "read_rate", row->read_s > 0 ? row->read_bytes / row->read_s : NAN);
    put_amount(&fields, "write_rate",
               row->writes > 0 && row->write_s > 0 ? row->written_bytes / row->write_s : NAN);
    return fields.json;
}

/* The last place goes to the file with the most bytes, unless that has one already. */
static size_t choose_last_file(const struct file_io *io, size_t most)
{
    size_t largest = 0;

    for (size_t i = 1; i < io->file_count; i++) {
        if (io->files[i].read_bytes + io->files[i].written_bytes
            > io->files[largest].read_bytes + io->files[largest].written_bytes)
            largest = i;
    }
    return largest < most ? most - 1 : largest;
}

static json_t *bypasses_to_json(uint32_t bypasses)
{
    static const struct {
        FileBypass way;
        const char *name;
    } ways[] = {
        {FILE_BYPASS__BY_LIBRARY, "library"},
        {FILE_BYPASS__BY_SYSTEM_CALL, "system_call"},
        {FILE_BYPASS__BY_ASYNCHRONOUS, "asynchronous"},
        {FILE_BYPASS__BY_INLINED, "inlined"},
        {FILE_BYPASS__BY_WIDE, "wide"},
    };
    struct fields list = {json_array()};

    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (bypasses & ways[i].way)
            put_item(&list, json_string(ways[i].name));
    }
    return list.json;
}

static json_t *file_io_to_json(const struct file_io *io, size_t most)
{
    struct fields fields = {json_object()};
    struct fields list = {json_array()};
    struct file_row other = io->unnamed;
    size_t last = choose_last_file(io, most);

    for (size_t i = 0; i < io->file_count; i++) {
        if (i < most - 1 || i == last)
            put_item(&list, file_to_json(&io->files[i], true));
        else
            file_row_add(&other, &io->files[i]);
    }
    put_count(&fields, "ranks_counted", io->ranks_counted);
    put_json(&fields, "bypassed_by", bypasses_to_json(io->bypasses));
    put_json(&fields, "total", file_to_json(&io->total, true));
    put_json(&fields, "files", list.json);
    put_count(&fields, "files_omitted", io->file_count > most ? io->file_count - most : 0);
    put_json(&fields, "other",
             file_row_calls(&other) > 0 ? file_to_json(&other, false) : json_null());
    return fields.json;
}

void traffic_to_json(struct fields *object, const struct run_json *view)
{
    const struct traffic *traffic = traffic_of(view->run);

    if (!traffic->wanted)
        return;
    put_json(object, "mpi_traffic",
             traffic->mpi ? mpi_to_json(traffic->mpi, &view->ranks, view->bounds) : json_null());
    put_json(object, "file_io",
             traffic->file_io ? file_io_to_json(traffic->file_io, view->bounds->files)
                              : json_null());
}
