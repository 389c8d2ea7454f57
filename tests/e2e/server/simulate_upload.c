/* Writes a simulated upload to stdout: simulate-upload [NAME=VALUE]...
 *
 * A NAME is a field of Upload, or one of the settings below. Rank r of the step spends
 * `seconds` * (r + 1) in `function`, and waits in MPI_Barrier until the last rank is done. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/argument_hash.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "tests/support/simulated_gpus.h"

struct settings {
    const char *program;
    const char *function;
    uint32_t first_rank;
    double seconds;
    double stolen; /* seconds more, blocked at no known place */
    bool running;  /* the ranks have not ended */
    char *tag;
    char *modules;
    char *build;   /* the build id of the file that holds `function` */
    char *content; /* or a word for that file's content */
    char *input;   /* a word for the content of the file in its one argument */
    char *folder;  /* its working folder; without it, the upload is as release 0.2.0 made them */
    char *gpus;    /* "BUSY[@MHZ[!]],...": rank r is on the rth, and ! is slowed by heat */
};

/* "@FILE" stands for the file's content. */
static ProtobufCBinaryData bytes_of(char *value)
{
    static struct buffer content;
    struct error err;

    if (value[0] != '@')
        return (ProtobufCBinaryData){strlen(value), (uint8_t *)value};
    buffer_release(&content);
    if (buffer_read_file(&content, value + 1, SIZE_MAX / 2, &err) < 0)
        errx(1, "%s", err.text);
    return (ProtobufCBinaryData){content.size, (uint8_t *)content.data};
}

static void set_field(Upload *upload, const char *name, char *value)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(&upload__descriptor, name);
    void *place;

    if (!field)
        errx(2, "no such setting: %s", name);
    place = (char *)upload + field->offset;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)place = value;
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(ProtobufCBinaryData *)place = bytes_of(value);
    else if (field->type == PROTOBUF_C_TYPE_UINT64)
        *(uint64_t *)place = strtoull(value, NULL, 10);
    else
        *(uint32_t *)place = (uint32_t)strtoul(value, NULL, 10);
}

static void apply(char **arguments, struct settings *settings, Upload *upload)
{
    for (; *arguments; arguments++) {
        char *equals = strchr(*arguments, '=');
        char name[32];

        if (!equals)
            errx(2, "expected NAME=VALUE, not %s", *arguments);
        snprintf(name, sizeof name, "%.*s", (int)(equals - *arguments), *arguments);
        if (strcmp(name, "program") == 0)
            settings->program = equals + 1;
        else if (strcmp(name, "function") == 0)
            settings->function = equals + 1;
        else if (strcmp(name, "first_rank") == 0)
            settings->first_rank = (uint32_t)strtoul(equals + 1, NULL, 10);
        else if (strcmp(name, "stolen") == 0)
            settings->stolen = strtod(equals + 1, NULL);
        else if (strcmp(name, "seconds") == 0)
            settings->seconds = strtod(equals + 1, NULL);
        else if (strcmp(name, "running") == 0)
            settings->running = true;
        else if (strcmp(name, "tag") == 0)
            settings->tag = equals + 1;
        else if (strcmp(name, "modules") == 0)
            settings->modules = equals + 1;
        else if (strcmp(name, "build") == 0)
            settings->build = equals + 1;
        else if (strcmp(name, "content") == 0)
            settings->content = equals + 1;
        else if (strcmp(name, "input") == 0)
            settings->input = equals + 1;
        else if (strcmp(name, "folder") == 0)
            settings->folder = equals + 1;
        else if (strcmp(name, "gpus") == 0)
            settings->gpus = equals + 1;
        else
            set_field(upload, name, equals + 1);
    }
}

/* An empty `input` stands for no argument. */
static void give_input(ProfileProcess *process, const struct settings *settings)
{
    process->inputs_hash = argument_hash_begin();
    if (*settings->input)
        process->inputs_hash = argument_hash_add(process->inputs_hash, "in", ARGUMENT_INPUT,
                                                 hash_text(0, settings->input), "");
    if (settings->folder) {
        process->folder_hash = hash_text(0, settings->folder);
        process->input_named = *settings->input != '\0';
    }
}

static void add_ranks(struct simulated *sim, const struct settings *settings)
{
    static char launch[16];
    static char stack[8192];
    uint32_t ranks = sim->upload.step_tasks;
    uint32_t ranks_here = sim->upload.node_tasks;

    sim->upload.node_tasks = 0; /* simulated_rank() counts them */
    snprintf(launch, sizeof launch, "%u", sim->upload.step_id);
    snprintf(stack, sizeof stack, "main > %s", settings->function);
    for (uint32_t i = 0; i < ranks_here; i++) {
        uint32_t rank = settings->first_rank + i;
        ProfileProcess *process = simulated_rank(sim, settings->program, launch, rank, ranks);

        simulated_cpu(sim, process, 0, stack, settings->seconds * (rank + 1));
        if (settings->stolen > 0)
            simulated_blocked(sim, process, 0, "", settings->stolen);
        if (settings->running)
            process->ending = ENDING__RUNNING;
        process->tag = settings->tag;
        process->loaded_modules = settings->modules;
        if (i == 0 && settings->build)
            sim->profile.modules[sim->profile.n_modules - 1]->build_id = bytes_of(settings->build);
        if (i == 0 && settings->content)
            sim->profile.modules[sim->profile.n_modules - 1]->content_id =
                hash_text(0, settings->content);
        if (settings->input)
            give_input(process, settings);
        if (rank + 1 < ranks)
            simulated_cpu(sim, process, 0, "main > MPI_Barrier@libmpi.so.40",
                          settings->seconds * (ranks - rank - 1));
    }
}

static void add_gpus(struct simulated *sim, char *list)
{
    static char uuids[8][16];

    for (uint32_t i = 0; list && *list && i < sizeof uuids / sizeof *uuids; i++) {
        ProfileGpus__Device *device;

        snprintf(uuids[i], sizeof uuids[i], "GPU-sim-%u", i);
        device = simulated_gpu(sim, uuids[i], strtod(list, &list));
        if (*list == '@')
            simulated_gpu_figure(sim, device, GPU_CLOCK, 0, strtod(list + 1, &list));
        simulated_gpu_figure(sim, device, GPU_SLOWED, 0, *list == '!');
        if (i < sim->profile.n_processes)
            simulated_gpu_user(sim, device, i);
        list += strspn(list, "!,");
    }
}

int main(int argc, char **argv)
{
    struct settings settings = {
        .program = "wave", .function = "solve", .seconds = 1, .tag = "", .modules = ""};
    struct simulated *sim = simulated_create(1, 0, "n1");
    struct buffer out = {0};
    struct error err;
    Upload upload;

    (void)argc;
    sim->upload.step_tasks = sim->upload.node_tasks = 1;
    apply(argv + 1, &settings, &sim->upload);
    add_ranks(sim, &settings);
    add_gpus(sim, settings.gpus);
    upload = *simulated_upload(sim);
    apply(argv + 1, &settings, &upload); /* again, to override what was derived */
    if (upload_encode(&upload, &out, &err) < 0)
        errx(1, "%s", err.text);
    if (write_all(STDOUT_FILENO, out.data, out.size) < 0)
        errx(1, "cannot write the upload");
    buffer_release(&out);
    simulated_destroy(sim);
    return 0;
}
