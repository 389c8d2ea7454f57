#include "analysis/sections/io/io.h"

#include <math.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"

static struct kernel_io *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_IO);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct kernel_io *data = data_of(digestion->record);

    (void)analysis;
    data->read_bytes = process->io_known ? (double)process->read_bytes : NAN;
    data->written_bytes = process->io_known ? (double)process->written_bytes : NAN;
    data->calls = process->io_known ? (double)process->io_calls : NAN;
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct kernel_io *io = run->sections[SECTION_IO];

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct kernel_io *data = data_of(run->processes[i]);

        io->read_bytes += data->read_bytes;
        io->written_bytes += data->written_bytes;
        io->calls += data->calls;
    }
    return 0;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct kernel_io *io = kernel_io_of(view->run);
    struct fields fields = {json_object()};

    put_amount(&fields, "read_bytes", io->read_bytes);
    put_amount(&fields, "written_bytes", io->written_bytes);
    put_amount(&fields, "calls", io->calls);
    put_figure(&fields, "read_rate", io->read_bytes / view->run->elapsed_s);
    put_figure(&fields, "write_rate", io->written_bytes / view->run->elapsed_s);
    put_json(object, "io", fields.json);
}

static void rank_to_json(struct fields *object, const struct process_record *process)
{
    put_amount(object, "read_bytes", data_of(process)->read_bytes);
    put_amount(object, "written_bytes", data_of(process)->written_bytes);
}

const struct section io_section = {
    .name = "io",
    .process_size = sizeof(struct kernel_io),
    .run_size = sizeof(struct kernel_io),
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .rank_to_json = rank_to_json,
    .text = &io_text,
};
