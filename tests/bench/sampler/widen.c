/* widen DIR RANKS: prints the bytes a rank of a simulated node profile with that many ranks. Each
 * is one of DIR's real ranks with its samples and timeline drawn anew, at random, from that rank's
 * own. Two cores cannot give 128 real ranks a minute of CPU time each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/format/message.h"
#include "common/format/metrics.h"

#define SAMPLE_US 10000

static unsigned seed = 1;

static uint64_t draw(uint64_t limit)
{
    return ((uint64_t)rand_r(&seed) << 31 | (uint64_t)rand_r(&seed)) % limit;
}

static void redraw_times(uint64_t *times, const uint64_t *original, size_t count)
{
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        total += original[i];
        times[i] = 0;
    }
    for (uint64_t drawn = 0; drawn < total; drawn += SAMPLE_US) {
        uint64_t point = draw(total);
        size_t i = 0;

        for (; point >= original[i]; i++)
            point -= original[i];
        times[i] += SAMPLE_US / 2 + draw(SAMPLE_US);
    }
}

static ProfileProcess *redraw_rank(const ProfileProcess *original, uint32_t rank)
{
    struct buffer packed = {0};
    ProfileProcess *copy;

    message_pack(&original->base, &packed);
    copy = (ProfileProcess *)message_unpack(&profile_process__descriptor, packed.data, packed.size);
    buffer_release(&packed);
    copy->rank = rank;
    copy->pid += rank;
    copy->start_us += draw(100000);
    copy->end_us += draw(100000);
    copy->n_lines = rank == 0 ? copy->n_lines : 0;
    for (size_t i = 0; i < copy->n_threads; i++) {
        const ProfileThread *thread = original->threads[i];

        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            redraw_times(*metric_values(copy->threads[i], metric), *metric_values(thread, metric),
                         *metric_length(thread, metric));
    }
    for (size_t i = 0; copy->timeline && i < copy->timeline->n_ticks; i++)
        copy->timeline->ticks[i] = original->timeline->ticks[draw(copy->timeline->n_ticks)];
    return copy;
}

static int print_size(NodeProfile *profile, uint32_t ranks, struct error *err)
{
    ProfileProcess *wide[ranks];
    struct buffer encoded = {0};
    size_t real = 0;

    for (size_t i = 0; i < profile->n_processes; i++) {
        if (profile->processes[i]->launcher != LAUNCHER__NONE)
            profile->processes[real++] = profile->processes[i];
    }
    if (real == 0)
        return error_set(err, "the profile has no ranks");
    for (uint32_t rank = 0; rank < ranks; rank++)
        wide[rank] = redraw_rank(profile->processes[rank % real], rank);
    NodeProfile widened = *profile;

    widened.processes = wide;
    widened.n_processes = ranks;
    if (profile_encode(&widened, &encoded, err) < 0)
        return -1;
    printf("%zu\n", encoded.size / ranks);
    return 0;
}

int main(int argc, char **argv)
{
    struct error err = {"usage: widen DIR RANKS"};
    uint32_t ranks = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    struct buffer file = {0};
    char path[4096];
    NodeProfile *profile;
    Upload *upload;

    snprintf(path, sizeof path, "%s/" RUN_FOLDER_UPLOAD, ranks ? argv[1] : "");
    if (ranks && buffer_read_file(&file, path, LIMIT_UPLOAD_BYTES, &err) == 0
        && (upload = upload_decode(file.data, file.size, &err))
        && (profile = profile_decode(upload->profile.data, upload->profile.len, &err))
        && print_size(profile, ranks, &err) == 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "widen: %s\n", err.text);
    return EXIT_FAILURE;
}
