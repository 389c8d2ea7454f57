/* Findings that need the counts of mode full. */
#include <math.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/traffic/traffic.h"
#include "common/base/text.h"

#define TINY_MIN_WRITES 1000 /* for each rank that writes */
#define TINY_MIN_SHARE 0.1
#define TINY_SAVED_SHARE 0.9

#define SMALL_CLASSES 11 /* of sizes, which is up to 1023 bytes */
#define SMALL_MIN_SHARE 0.8
#define SMALL_MIN_RATE 20000 /* messages a second, from the mean rank */
#define SMALL_MIN_MPI_SHARE 0.2

static const struct file_row *find_tiniest(const struct file_io *io)
{
    const struct file_row *worst = &io->unnamed;

    for (size_t i = 0; i < io->file_count; i++) {
        if (io->files[i].tiny_s > worst->tiny_s)
            worst = &io->files[i];
    }
    return worst;
}

static void name_file(const struct file_row *file, struct finding *finding)
{
    if (!file->path)
        return;
    finding_say(finding, ", most of all to %.*s", NAME_BYTES, text_file_name(file->path));
    if (file->writes > 0)
        finding_say(finding, " (%.0f bytes a call)", file->written_bytes / file->writes);
}

/* Calls are timed by the wall clock, in all threads, and while sampling is stopped too. */
bool check_tiny_writes(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct file_io *io = traffic_of(run)->file_io;
    double share;

    if (!io || io->total.tiny_writes < TINY_MIN_WRITES * fmax(1, find_tiniest(io)->ranks))
        return false;
    share = fmin(1, io->total.tiny_s / io->ranks_counted / run->threads / run->elapsed_s);
    if (!(share >= TINY_MIN_SHARE))
        return false;
    finding_say(finding, "%.0f%% of the time goes to %.0f writes of under 4 KiB", 100 * share,
                io->total.tiny_writes);
    name_file(find_tiniest(io), finding);
    finding_say(finding, ". Gather them into blocks of 1 MiB or more, and flush less often.");
    finding_save_mean(finding, run, "A tenth as many writes would save",
                      TINY_SAVED_SHARE * share * run->time_s);
    return true;
}

static double count_messages(const struct mpi_call_row *call, size_t classes)
{
    double messages = 0;

    for (size_t i = 0; call->sends && i < classes; i++)
        messages += call->sizes[i];
    return messages;
}

bool check_small_messages(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct mpi_traffic *traffic = traffic_of(run)->mpi;
    const struct mpi_call_row *worst = NULL;
    double mpi_s = least_mpi_s(run);
    double small = 0;
    double all = 0;
    double rate;

    for (size_t i = 0; traffic && i < traffic->call_count; i++) {
        const struct mpi_call_row *call = &traffic->calls[i];

        if (!worst || count_messages(call, SMALL_CLASSES) > count_messages(worst, SMALL_CLASSES))
            worst = call;
        small += count_messages(call, SMALL_CLASSES);
        all += count_messages(call, LIMIT_SIZE_CLASSES);
    }
    if (!worst || is_raised(assessment, FINDING_OVERSUBSCRIPTION))
        return false;
    rate = small / traffic->ranks_counted / (run->time_s + stops_of(run)->stopped_s.mean);
    if (!(rate >= SMALL_MIN_RATE) || small < SMALL_MIN_SHARE * all
        || !(mpi_s >= SMALL_MIN_MPI_SHARE * run->time_s))
        return false;
    finding_say(finding,
                "%.0f%% of the messages have under 1 KiB: the mean rank sends %.0f a second, most "
                "with %.*s. Pack those for one peer into one message.",
                100 * small / all, rate, NAME_BYTES, worst->name);
    finding_save_mean(finding, run, "Halving the time in MPI would save", mpi_s / 2);
    return true;
}
