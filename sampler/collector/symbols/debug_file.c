#include "sampler/collector/symbols/debug_file.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

static char search_path[PATH_MAX];

/* Beside the file, in .debug there, or under one of the site's folders by the file's whole path. */
static bool link_leads_somewhere(const char *file, const char *link)
{
    int folder_length = (int)(text_file_name(file) - file);
    const char *place = search_path;

    for (;;) {
        int length = (int)strcspn(place, ":");
        char path[2 * PATH_MAX];

        if (place[0] == '/')
            snprintf(path, sizeof path, "%.*s%.*s%s", length, place, folder_length, file, link);
        else
            snprintf(path, sizeof path, "%.*s%.*s/%s", folder_length, file, length, place, link);
        if (access(path, R_OK) == 0)
            return true;
        if (place[length] == '\0')
            return false;
        place += length + 1;
    }
}

/* Where libdw's standard search finds nothing, it loads a debuginfod client and its thirty
 * libraries, which would be most of a short step's overhead. So it runs only where it should find.
 */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    int fd = dwfl_build_id_find_debuginfo(module, data, name, base, file, link, checksum, found);

    if (fd >= 0 || !file || !link
        || (link[0] == '/' ? access(link, R_OK) < 0 : !link_leads_somewhere(file, link)))
        return fd;
    return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

const Dwfl_Callbacks *debug_file_callbacks(const char *debug_dirs)
{
    static char *path = search_path;
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address,
                                             .debuginfo_path = &path};

    snprintf(search_path, sizeof search_path, ":.debug:%s", debug_dirs);
    return &callbacks;
}
