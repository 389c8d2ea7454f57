#include "sampler/collector/probes/packages/distributions.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/limits.h"
#include "sampler/collector/core/map.h"

#define FOLDERS_MAX 64
#define ENTRIES_MAX 4000
#define LIST_BYTES_READ (64 * KIB)
#define READING_NS_MAX (500 * NS_PER_MS) /* for one folder's lists */
#define SEVERAL UINT32_MAX

/* The maps lead to an entry's place plus one, or to SEVERAL. */
struct site_folder {
    uint64_t key;
    VECTOR(char *) entries; /* such as "scikit_learn-1.5.2.dist-info" */
    struct map by_name;
    struct map by_top;
    bool tops_tried;
};

static void normalise(char name[DISTRIBUTION_TEXT_BYTES], const char *text, size_t length)
{
    snprintf(name, DISTRIBUTION_TEXT_BYTES, "%.*s", (int)length, text);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' || *at == '.' ? '-' : tolower((unsigned char)*at));
}

/* An entry reads NAME[-VERSION[-PYTHON]].SUFFIX. */
static struct distribution parse_entry(const char *entry)
{
    size_t length = (size_t)(strrchr(entry, '.') - entry);
    size_t name_length = strcspn(entry, "-");
    struct distribution parsed = {0};

    normalise(parsed.name, entry, name_length < length ? name_length : length);
    if (name_length >= length)
        return parsed;
    snprintf(parsed.version, sizeof parsed.version, "%.*s", (int)(length - name_length - 1),
             entry + name_length + 1);
    parsed.version[strcspn(parsed.version, "-")] = '\0';
    return parsed;
}

static void claim(struct map *map, uint64_t key, uint32_t number)
{
    uint32_t before = map_get(map, key);

    map_put(map, key, before && before != number ? SEVERAL : number);
}

static void list_entries(struct site_folder *site, int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    DIR *listing = copy >= 0 ? fdopendir(copy) : NULL;
    const struct dirent *entry;

    if (!listing) {
        close_if_open(copy);
        return;
    }
    while (site->entries.count < ENTRIES_MAX && (entry = readdir(listing))) {
        char *name;

        if (fnmatch("?*.@(dist|egg)-info", entry->d_name, FNM_EXTMATCH) != 0)
            continue;
        name = strdup(entry->d_name);
        if (name && vector_push(&site->entries, name) == 0)
            claim(&site->by_name, hash_text(0, parse_entry(name).name), site->entries.count);
        else
            free(name);
    }
    closedir(listing);
}

/* Each line of either list begins with a top-level name. */
static bool read_tops(struct site_folder *site, int fd, uint32_t number, const char *list)
{
    static char text[LIST_BYTES_READ + 1];
    char path[PATH_MAX];
    ssize_t size;
    int list_fd;

    snprintf(path, sizeof path, "%s/%s", site->entries.items[number - 1], list);
    list_fd = openat(fd, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    size = list_fd >= 0 ? read(list_fd, text, LIST_BYTES_READ) : 0;
    close_if_open(list_fd);
    if (size <= 0)
        return false;
    text[size] = '\0';
    for (char *line = text, *end = strchr(line, '\n'); end;
         line = end + 1, end = strchr(line, '\n'))
        claim(&site->by_top, hash_bytes(0, line, strcspn(line, "/.,\r\n")), number);
    return true;
}

/* A part of the lists could hide that several distributions share a name. */
static void read_all_tops(struct site_folder *site, int fd)
{
    uint64_t until_ns = clock_ns(CLOCK_MONOTONIC) + READING_NS_MAX;

    site->tops_tried = true;
    for (uint32_t number = 1; number <= site->entries.count; number++) {
        if (clock_ns(CLOCK_MONOTONIC) > until_ns) {
            map_release(&site->by_top);
            return;
        }
        if (!read_tops(site, fd, number, "top_level.txt"))
            read_tops(site, fd, number, "RECORD");
    }
}

/* A folder in which something was installed or removed is listed anew. */
static struct site_folder *find_folder(struct distributions *distributions, int fd)
{
    struct site_folder site = {0};
    struct stat status;

    if (fstat(fd, &status) < 0)
        return NULL;
    site.key = hash_number(hash_number(status.st_dev, status.st_ino), timespec_ns(status.st_mtim));
    for (size_t i = 0; i < distributions->folders.count; i++) {
        if (distributions->folders.items[i].key == site.key)
            return &distributions->folders.items[i];
    }
    if (distributions->folders.count == FOLDERS_MAX
        || vector_reserve(&distributions->folders, 1) < 0)
        return NULL;
    list_entries(&site, fd);
    distributions->folders.items[distributions->folders.count] = site;
    return &distributions->folders.items[distributions->folders.count++];
}

static const char *find_entry(struct site_folder *site, int fd, const char *name, const char *top)
{
    uint32_t number = map_get(&site->by_name, hash_text(0, name));

    if (!number && !site->tops_tried)
        read_all_tops(site, fd);
    if (!number)
        number = map_get(&site->by_top, hash_bytes(0, top, strlen(top)));
    return number && number != SEVERAL ? site->entries.items[number - 1] : NULL;
}

static int open_folder(int process_fd, const char *folder)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    char inner[PATH_MAX];
    int fd;

    if (folder[0] != '/')
        return -1;
    snprintf(inner, sizeof inner, "root%s", folder);
    fd = process_fd >= 0 ? openat(process_fd, inner, flags) : -1;
    return fd >= 0 ? fd : open(folder, flags);
}

struct distribution distributions_find(struct distributions *distributions, int process_fd,
                                       const char *folder, const char *top, uint64_t started_ns)
{
    int fd = open_folder(process_fd, folder);
    struct site_folder *site = fd >= 0 ? find_folder(distributions, fd) : NULL;
    struct distribution found = {0};
    const char *entry;
    struct stat status;

    normalise(found.name, top, strlen(top));
    entry = site ? find_entry(site, fd, found.name, top) : NULL;
    if (entry)
        found = parse_entry(entry);
    if (entry && (fstatat(fd, entry, &status, 0) < 0 || timespec_ns(status.st_mtim) > started_ns))
        found.version[0] = '\0';
    close_if_open(fd);
    return found;
}

void distributions_release(struct distributions *distributions)
{
    for (size_t i = 0; i < distributions->folders.count; i++) {
        struct site_folder *site = &distributions->folders.items[i];

        for (size_t k = 0; k < site->entries.count; k++)
            free(site->entries.items[k]);
        vector_release(&site->entries);
        map_release(&site->by_name);
        map_release(&site->by_top);
    }
    vector_release(&distributions->folders);
}
