/* Merges the files that mode full counted in a run's ranks. One path is one file, on any node. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/traffic/records.h"

struct use {
    const struct file_row *file;
    uint32_t member;
};

void file_row_add(struct file_row *sum, const struct file_row *row)
{
    sum->opens += row->opens;
    sum->reads += row->reads;
    sum->read_bytes += row->read_bytes;
    sum->read_s += row->read_s;
    sum->writes += row->writes;
    sum->written_bytes += row->written_bytes;
    sum->write_s += row->write_s;
    sum->other_s += row->other_s;
    sum->tiny_writes += row->tiny_writes;
    sum->tiny_s += row->tiny_s;
}

static int order_uses(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;

    return ORDER((uintptr_t)a->file->path, (uintptr_t)b->file->path) ?: ORDER(a->member, b->member);
}

static int order_files(const void *left, const void *right)
{
    const struct file_row *a = left;
    const struct file_row *b = right;

    return ORDER(file_row_time_s(b), file_row_time_s(a)) ?: strcmp(a->path, b->path);
}

/* Returns how many named files the rank adds to `uses`. */
static size_t add_rank(const struct process_traffic *counted, uint32_t member, struct file_io *io,
                       struct use *uses)
{
    size_t count = 0;
    bool used = false;

    for (size_t i = 0; i < counted->file_count; i++) {
        const struct file_row *file = &counted->files[i];

        used |= file_row_calls(file) > 0;
        file_row_add(&io->total, file);
        if (file->path)
            uses[count++] = (struct use){file, member};
        else
            file_row_add(&io->unnamed, file);
    }
    io->ranks_counted++;
    io->bypasses |= counted->file_bypasses;
    io->total.ranks += used;
    return count;
}

static bool begins_file(const struct use *uses, size_t index)
{
    return index == 0 || uses[index].file->path != uses[index - 1].file->path;
}

static int fold_uses(struct arena *arena, struct use *uses, size_t count, struct file_io *io)
{
    size_t files = 0;

    qsort(uses, count, sizeof *uses, order_uses);
    for (size_t i = 0; i < count; i++)
        files += begins_file(uses, i);
    if (!(io->files = arena_array(arena, files, sizeof *io->files)))
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct file_row *row;

        io->file_count += begins_file(uses, i);
        row = &io->files[io->file_count - 1];
        row->path = uses[i].file->path;
        row->ranks += begins_file(uses, i) || uses[i].member != uses[i - 1].member;
        file_row_add(row, uses[i].file);
    }
    qsort(io->files, files, sizeof *io->files, order_files);
    return 0;
}

int file_io_merge(struct analysis *analysis, struct run *run)
{
    struct traffic *section = run->sections[SECTION_TRAFFIC];
    struct file_io *io = arena_array(&analysis->arena, 1, sizeof *io);
    struct use *uses;
    size_t count = 0;
    int result;

    for (size_t i = 0; i < run->ranks_reported; i++)
        count += process_was_counted(run->processes[i])
                     ? process_traffic_of(run->processes[i])->file_count
                     : 0;
    if (!io || !(uses = calloc(count + 1, sizeof *uses)))
        return -1;
    count = 0;
    for (uint32_t i = 0; i < run->ranks_reported; i++) {
        if (process_was_counted(run->processes[i]))
            count += add_rank(process_traffic_of(run->processes[i]), i, io, uses + count);
    }
    result = fold_uses(&analysis->arena, uses, count, io);
    free(uses);
    if (io->ranks_counted > 0)
        section->file_io = io;
    return result;
}
