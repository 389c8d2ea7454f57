/* A line on the run's reading and writing. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/io/io.h"

#define IO_SHOWN_BYTES (1024 * 1024)

static void print_io(struct page *page, const json_t *run)
{
    const json_t *io = value_at(run, "io");

    if (figure_at(io, "read_bytes") + figure_at(io, "written_bytes") >= IO_SHOWN_BYTES)
        page_paragraph(page, "I/O", PAGE_LABEL_COLUMNS,
                       phrase("read %s (%s/s), wrote %s (%s/s)%s",
                              phrase_memory(figure_at(io, "read_bytes") / 1024).text,
                              phrase_memory(figure_at(io, "read_rate") / 1024).text,
                              phrase_memory(figure_at(io, "written_bytes") / 1024).text,
                              phrase_memory(figure_at(io, "write_rate") / 1024).text,
                              flag_at(run, "uses_mpi") ? ", MPI's included" : "")
                           .text);
}

const struct section_text io_text = {
    .print_resources = print_io,
};
