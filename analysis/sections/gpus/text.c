/* The job's GPUs and a run's, as text. */
#include "common/base/text.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/gpus/gpus.h"
#include "common/base/bounds.h"

#define HOUR_S 3600
#define HOURS_FROM_S 360
#define UUID_SHOWN_BYTES 12
#define NAME_COLUMNS 40
#define NOTE_INDENT 2
#define SLOWED_MIN_PCT 5
#define UNMEASURED_MIN_SHARE 0.02
#define MOSTLY_MEASURED_SHARE 0.8

static double unit_for(double seconds)
{
    return seconds >= HOURS_FROM_S ? HOUR_S : 1;
}

struct phrase phrase_gpu_time(double seconds)
{
    return phrase("%s GPU-%s", phrase_amount(seconds / unit_for(seconds)).text,
                  unit_for(seconds) > 1 ? "hours" : "seconds");
}

/* A device with no id of its own has its PCI address, of which the end tells most. */
struct phrase phrase_gpu_uuid(const char *uuid)
{
    if (text_starts_with(uuid, "AMD-") && strlen(uuid) > UUID_SHOWN_BYTES)
        return phrase("%s", uuid + strlen(uuid) - UUID_SHOWN_BYTES);
    return phrase("%.*s", UUID_SHOWN_BYTES, uuid);
}

static double measured(const json_t *gpus, const char *key)
{
    return figure_at(value_at(gpus, "figures"), key);
}

static struct phrase measured_pct(const json_t *gpus, const char *key)
{
    return percent_at(value_at(gpus, "figures"), key);
}

static long long count_flagged(const json_t *gpus, const char *key)
{
    long long count = 0;
    const json_t *device;
    size_t i;

    json_array_foreach(value_at(gpus, "devices"), i, device)
        count += flag_at(device, key);
    return count;
}

/* The first of the devices if all are of its kind; else NULL. */
static const json_t *common_device(const json_t *gpus)
{
    const json_t *first = json_array_get(value_at(gpus, "devices"), 0);
    const json_t *device;
    size_t i;

    json_array_foreach(value_at(gpus, "devices"), i, device) {
        if (!text_at_is(device, "name", text_at(first, "name")))
            return NULL;
    }
    return first;
}

static void add_hours(struct phrase *text, const json_t *gpus)
{
    double held_s = figure_at(gpus, "held_s");
    double busy_s = figure_at(gpus, "busy_s");
    double unmeasured_s = held_s - busy_s - figure_at(gpus, "idle_s");

    if (!(held_s > 0))
        return;
    if (!(unmeasured_s < held_s)) {
        phrase_add(text, "; %s", phrase_gpu_time(held_s).text);
        return;
    }
    phrase_add(text, " (%s of %s", phrase_amount(busy_s / unit_for(held_s)).text,
               phrase_gpu_time(held_s).text);
    if (unmeasured_s >= UNMEASURED_MIN_SHARE * held_s)
        phrase_add(text, ", %s not measured", phrase_amount(unmeasured_s / unit_for(held_s)).text);
    phrase_add(text, ")");
}

static void add_figures(struct phrase *text, const json_t *gpus)
{
    const json_t *device = common_device(gpus);

    if (!isnan(measured(gpus, "busy_pct")))
        phrase_add(text, "; %s busy", measured_pct(gpus, "busy_pct").text);
    add_hours(text, gpus);
    if (!isnan(measured(gpus, "sm_pct")))
        phrase_add(text, "; SMs %s, tensor %s", measured_pct(gpus, "sm_pct").text,
                   measured_pct(gpus, "tensor_pct").text);
    if (!isnan(measured(gpus, "peak_kib")))
        phrase_add(text, "; peak %s", phrase_memory(measured(gpus, "peak_kib")).text);
    if (!isnan(measured(gpus, "peak_kib") + figure_at(device, "memory_kib")))
        phrase_add(text, " of %s", phrase_memory(figure_at(device, "memory_kib")).text);
    if (!isnan(measured(gpus, "energy_j")))
        phrase_add(text, "; %s Wh", phrase_amount(measured(gpus, "energy_j") / HOUR_S).text);
}

static void add_caveats(struct phrase *text, const json_t *gpus)
{
    long long shared = count_flagged(gpus, "shared");

    if (shared == 1)
        phrase_add(text, " One is shared: its figures are the device's, with others' work.");
    else if (shared > 1)
        phrase_add(text, " %lld are shared: their figures are the devices', with others' work.",
                   shared);
    if (count_flagged(gpus, "mig") > 0)
        phrase_add(text, " An instance of MIG tells no power, and before Hopper only its memory.");
    if (*text_at(gpus, "problem"))
        phrase_add(text, " Figures are missing on %.64s: %.120s.", text_at(gpus, "problem_node"),
                   text_at(gpus, "problem"));
    if (measured(gpus, "measured_s") > 0)
        phrase_add(text, " " GPUS_CAUTION);
}

static void print_job_gpus(struct page *page, const json_t *report,
                           const struct allowance *allowance)
{
    const json_t *gpus = value_at(report, "gpus");
    const json_t *device = common_device(gpus);
    long long count = count_at(gpus, "count");
    struct phrase text = count > 0 ? phrase_count(count, "device") : phrase("Not measured");

    (void)allowance;
    if (!json_is_object(gpus))
        return;
    if (device)
        text = phrase("%lld x %s", count, phrase_cut(text_at(device, "name"), NAME_COLUMNS).text);
    add_figures(&text, gpus);
    phrase_add(&text, ".");
    add_caveats(&text, gpus);
    page_paragraph(page, "Job GPUs", PAGE_LABEL_COLUMNS, text.text);
}

static void add_wait(struct phrase *text, const json_t *wait, bool several)
{
    if (!json_is_object(wait))
        return;
    phrase_add(text, ", and %s most of all for %s (%s of the time", several ? "wait" : "waits",
               phrase_function(text_at(wait, "function"), NAME_COLUMNS).text,
               percent_at(wait, "share_pct").text);
    if (*text_at(wait, "caller"))
        phrase_add(text, ", from %s", phrase_function(text_at(wait, "caller"), NAME_COLUMNS).text);
    phrase_add(text, ")");
}

static struct phrase describe_use(const json_t *gpus, double elapsed_s)
{
    long long count = count_at(gpus, "count");
    double measured_s = measured(gpus, "measured_s") / (double)count;
    struct phrase text = count == 1 ? phrase("Its GPU is") : phrase("Its %lld GPUs are", count);

    if (isnan(measured(gpus, "busy_pct")))
        return phrase("It is on %s, whose busy time is not known for this run.",
                      phrase_count(count, "GPU").text);
    phrase_add(&text, " %s busy", measured_pct(gpus, "busy_pct").text);
    if (measured_s < MOSTLY_MEASURED_SHARE * elapsed_s)
        phrase_add(&text, " in the %s measured", phrase_duration(measured_s).text);
    add_wait(&text, value_at(gpus, "waits_for"), count > 1);
    phrase_add(&text, ". GPU calls take %s of the host's time.",
               percent_at(gpus, "calls_pct").text);
    if (measured(gpus, "slowed_pct") >= SLOWED_MIN_PCT)
        phrase_add(&text, " Heat or the power supply slows %s of the work.",
                   measured_pct(gpus, "slowed_pct").text);
    if (!flag_at(gpus, "telling"))
        phrase_add(&text, " The readings may not be of this run alone, or of all of it.");
    return text;
}

void gpus_print_run(struct page *page, const json_t *run)
{
    const json_t *gpus = value_at(run, "gpus");
    const char *library = text_file_name(text_at(run, "gpu_library"));
    struct phrase text = {""};

    if (count_at(gpus, "count") > 0)
        text = describe_use(gpus, figure_at(run, "elapsed_s"));
    else if (*library && flag_at(gpus, "telling"))
        text = phrase("The program loads %.24s, but was seen on no GPU.", library);
    else if (*library && count_at(value_at(run, "kernels"), "ranks") == 0)
        text = phrase("GPU time is not measured, and the program loads %.24s.", library);
    if (*text.text)
        page_paragraph(page, "GPU", PAGE_LABEL_COLUMNS, text.text);
}

static struct phrase uuid_cell(const json_t *row)
{
    return phrase_gpu_uuid(text_at(row, "uuid"));
}

static struct phrase remark_cell(const json_t *row)
{
    if (flag_at(row, "shared"))
        return phrase("shared");
    if (measured(row, "slowed_pct") >= SLOWED_MIN_PCT)
        return phrase("slowed");
    return phrase("%s", flag_at(row, "mig") ? "MIG" : "");
}

static void print_rows(struct page *page, const json_t *gpus, size_t most)
{
    const json_t *devices = value_at(gpus, "devices");
    bool has_sm = !isnan(measured(gpus, "sm_pct"));
    const struct column columns[] = {
        {"Node", "node", CELL_TEXT, .width = has_sm ? 8 : 16, .indent = 1},
        {"GPU", .kind = CELL_LABEL, .width = UUID_SHOWN_BYTES, .format = uuid_cell},
        {"Ranks", "ranks", CELL_COUNT, .width = 5},
        {"Busy", "figures.busy_pct", CELL_PERCENT, .width = 6},
        {"SMs", "figures.sm_pct", CELL_PERCENT, .width = 6, .hidden = !has_sm},
        {"Tensor", "figures.tensor_pct", CELL_PERCENT, .width = 6, .hidden = !has_sm},
        {"Peak", "figures.peak_kib", CELL_KIB, .width = 9},
        {"Watts", "figures.power_w", CELL_COUNT, .width = 5},
        {"MHz", "figures.clock_mhz", CELL_COUNT, .width = 5},
        {"", .kind = CELL_TEXT, .format = remark_cell},
        {0},
    };
    long long rest =
        (long long)excess(json_array_size(devices), most) + count_at(gpus, "devices_omitted");

    table_print(&(struct table){page, .columns = columns}, devices, most);
    if (rest > 0)
        page_line(page, "  %s %s.", phrase_count(rest, "more GPU").text,
                  most == SIZE_MAX ? "not listed" : "in `siteprof report --gpus`");
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *gpus = value_at(run, "gpus");

    if (count_at(gpus, "count") == 0 || json_array_size(value_at(gpus, "devices")) < 2
        || allowance->lines == 0)
        return;
    page_gap(page);
    print_rows(page, gpus, lesser(allowance->ranks, 8));
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    print_rows(page, value_at(run, "gpus"), SIZE_MAX);
    if (!options->all)
        page_paragraph(page, "", NOTE_INDENT, GPUS_CAUTION);
}

static const struct report_table tables[] = {
    {
        .flag = "gpus",
        .help = "the GPUs that it had, and what each did meanwhile",
        .position = 87,
        .key = "gpus",
        .lack = "No GPU of this run was measured.",
        .print = print_table,
    },
    {0},
};

const struct section_text gpus_text = {
    .print_job = print_job_gpus,
    .print_summary = print_summary,
    .tables = tables,
};
