/* Whatever a program scribbles into its segment, the collector lives and writes a profile that
 * readers accept. It also lives with a damaged state. The input is a script of writes, samples and
 * rounds of the collector.
 *
 * It never sets pids or paths, so that the collector looks at no process but this one. */
#include "sampler/segment.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/core/decode.h"
#include "common/inject/step_folder.h"
#include "sampler/collector/core/rounds.h"
#include "sampler/collector/core/snapshot.h"
#include "sampler/named_regions.h"
#include "tests/fuzz/input.h"

#define SLOTS 3
#define MODULES 2
#define ROUNDS_MAX 4
#define NO_PID 0x7fffffff

struct scene {
    char folder[PROCESS_INFO_FOLDER_BYTES];
    char segments[PROCESS_INFO_PATH_BYTES];
    struct collector_settings settings;
    struct collector *collector;
    struct segment_header *header;
    struct process_info info;
    int rounds;
    bool damaged; /* the state, so that its profile need not make sense */
};

static struct slot *slot_at(const struct scene *scene, uint32_t index)
{
    return (struct slot *)((char *)scene->header + segment_slot_offset(index));
}

static void make_segment(struct scene *scene, bool alive)
{
    char path[PROCESS_INFO_PATH_BYTES];
    struct segment_header *header;
    int fd;

    process_info_describe(&scene->info, "missing-program", NULL, NULL);
    process_info_stamp(&scene->info, 0);
    scene->info.magic = PROCESS_INFO_MAGIC;
    scene->info.pid = alive ? scene->info.pid : NO_PID;
    scene->info.parent_pid = NO_PID;
    fd = process_info_create_file(&scene->info, scene->segments, 0, path);
    require(fd >= 0 && ftruncate(fd, (off_t)segment_size(SLOTS)) == 0, "cannot make a segment");
    if (alive)
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    header = mmap(NULL, segment_size(SLOTS), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(header != MAP_FAILED, "cannot map a segment");
    close(fd);
    scene->header = header;
    header->info = scene->info;
    header->slots = SLOTS;
    header->modules = MODULES;
    strcpy(segment_module(header, 0)->path, "linux-vdso.so.1");
    strcpy(segment_module(header, 1)->path, "missing-library.so");
    for (uint32_t i = 0; i < SLOTS; i++) {
        slot_at(scene, i)->turn = 1;
        slot_at(scene, i)->cpu_ns = 1000000000;
    }
}

static void restart_collector(struct scene *scene)
{
    struct error err;

    collector_destroy(scene->collector);
    scene->collector = collector_create(&scene->settings, &err);
    require(scene->collector, err.text);
}

static void collect(struct scene *scene)
{
    struct process_info *info = &scene->header->info;
    struct buffer encoded = {0};
    NodeProfile *profile;
    struct error err;

    info->pid = scene->info.pid;
    info->parent_pid = scene->info.parent_pid;
    info->pid_namespace = scene->info.pid_namespace;
    scene->collector->answering = true;
    collector_round(scene->collector, -1);
    require(snapshot_write(scene->collector, &encoded, &err) == 0, err.text);
    profile = profile_decode(encoded.data, encoded.size, &err);
    require(profile || scene->damaged, err.text);
    profile_destroy(profile);
    buffer_release(&encoded);
}

static uint64_t choose_number(struct reader *input)
{
    uint64_t small = read_signed(input, 1);

    return choose(input, 2) ? small << choose(input, 64) : small;
}

static void scribble(struct reader *input, void *place, size_t size)
{
    size_t at = choose(input, (unsigned)size / 4) * 4UL;
    uint64_t number = choose_number(input);

    memcpy((char *)place + at, &number, at + 8 <= size && choose(input, 2) ? 8 : 4);
}

/* Half are native. The others are of any kind, or of the first that does not exist. */
static uint64_t choose_frame(struct reader *input)
{
    static const uint32_t indexes[] = {0, 1, MODULES, SEGMENT_MODULES};
    enum frame_kind kind = choose(input, 2) ? FRAME_NATIVE : choose(input, FRAME_KINDS + 1);
    uint32_t index = indexes[choose(input, sizeof indexes / sizeof *indexes)];

    return frame_mark(kind) | frame_make(index, choose_number(input));
}

static void add_sample(struct scene *scene, struct reader *input)
{
    uint32_t index = choose(input, SLOTS);
    uint32_t words = segment_ring_words(index);
    struct slot *slot = slot_at(scene, index);
    uint32_t head = slot->head % words;
    uint32_t fresh = choose(input, 4) + 1;

    slot->ring[head++] = (uint64_t)choose(input, 8) << 32 | fresh;
    for (int word = SAMPLE_SHAPE + 1; word < SAMPLE_WORDS; word++)
        slot->ring[head++ % words] = choose_number(input);
    while (fresh-- > 0)
        slot->ring[head++ % words] = choose_frame(input);
    slot->head = head % words;
}

/* Gives any value to a number by which one row refers to another, for the next collector. */
static void damage_state(struct scene *scene, struct reader *input)
{
#define PLACE(table, type, field)                                                                  \
    {                                                                                              \
        table, offsetof(struct type, field)                                                        \
    }
    static const struct {
        enum state_table table;
        size_t offset;
    } places[] = {
        PLACE(TABLE_MODULES, stored_module, path),
        PLACE(TABLE_MODULES, stored_module, build_id_size),
        PLACE(TABLE_FUNCTIONS, stored_function, module),
        PLACE(TABLE_FUNCTIONS, stored_function, name),
        PLACE(TABLE_CALLS, stored_call, parent),
        PLACE(TABLE_CALLS, stored_call, function),
        PLACE(TABLE_TIMES, stored_time, thread),
        PLACE(TABLE_TIMES, stored_time, call),
        PLACE(TABLE_THREADS, stored_thread, process),
        PLACE(TABLE_THREADS, stored_thread, slot),
        PLACE(TABLE_THREADS, stored_thread, cursor),
        PLACE(TABLE_PROCESSES, stored_process, program),
        PLACE(TABLE_PROCESSES, stored_process, parent),
        PLACE(TABLE_PROCESSES, stored_process, leader),
        PLACE(TABLE_PROCESSES, stored_process, forked_from),
    };
#undef PLACE
    const struct state *state = scene->collector->state;
    size_t place = choose(input, sizeof places / sizeof *places);
    uint32_t rows = state_count(state, places[place].table);
    uint32_t value = (uint32_t)choose_number(input);

    if (rows == 0 || ++scene->rounds >= ROUNDS_MAX)
        return;
    memcpy((char *)state_row(state, places[place].table, 1 + choose(input, rows))
               + places[place].offset,
           &value, sizeof value);
    scene->damaged = true;
    restart_collector(scene);
}

static void act(struct scene *scene, struct reader *input)
{
    struct segment_header *header = scene->header;

    switch (choose(input, 11)) {
    case 0:
        scribble(input, &header->info, offsetof(struct process_info, executable));
        break;
    case 1:
        scribble(input, header->info.command, 64);
        break;
    case 2:
        scribble(input, &header->address, sizeof *header - sizeof header->info);
        break;
    case 3:
        scribble(input, slot_at(scene, choose(input, SLOTS)), sizeof(struct slot) + 64);
        break;
    case 4:
        scribble(input, segment_event(header, 0), 2 * sizeof(struct event));
        break;
    case 5:
        scribble(input, segment_module(header, 0), offsetof(struct module, path));
        break;
    case 6:
        if (++scene->rounds < ROUNDS_MAX)
            collect(scene);
        if (scene->rounds < ROUNDS_MAX && choose(input, 2))
            restart_collector(scene);
        break;
    case 7:
        named_regions_entry(header)->state = AREA_OPEN;
        scribble(input, named_region_at(header, 0), 2 * sizeof(struct named_region));
        break;
    case 8:
        damage_state(scene, input);
        break;
    default:
        add_sample(scene, input);
    }
}

/* Works in the current folder. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = {data, data + size, false};
    struct scene scene = {.folder = "step.XXXXXX"};
    struct error err;

    require(step_folder_create(scene.folder, geteuid(), getegid(), &err) == 0, err.text);
    snprintf(scene.segments, sizeof scene.segments, "%s/segments", scene.folder);
    scene.settings = (struct collector_settings){.segments = scene.segments,
                                                 .state_fd = memfd_create("state", 0),
                                                 .debug_dirs = "",
                                                 .rate_hz = 100,
                                                 .memory_mib = 16,
                                                 .step_tasks = choose(&input, 3)};
    make_segment(&scene, choose(&input, 2));
    restart_collector(&scene);
    while (input.at < input.end)
        act(&scene, &input);
    collect(&scene);
    collector_destroy(scene.collector);
    close(scene.settings.state_fd);
    munmap(scene.header, segment_size(SLOTS));
    step_folder_remove(scene.folder);
    return 0;
}
