/* The pages' files, from the prefix's share/siteprof/web. They hold no data, so anyone may ask. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/prefix.h"
#include "ingest/api/routes.h"

static const char *content_type_of(const char *name)
{
    static const struct {
        const char *ending;
        const char *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(name, '.');

    for (size_t i = 0; ending && i < sizeof types / sizeof types[0]; i++)
        if (strcmp(ending, types[i].ending) == 0)
            return types[i].type;
    return "text/plain; charset=utf-8";
}

/* No part of `name` may start with a dot, so it cannot lead out of the folder. */
static int open_web_file(const char *name, struct stat *status)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    int fd;

    if (name[0] == '.' || strstr(name, "/.")
        || snprintf(path, sizeof path, "%s/%s", prefix_path(folder, PREFIX_PAGES), name)
               >= PATH_MAX)
        return -1;
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, status) < 0 || !S_ISREG(status->st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

static int answer_with_file(struct request *request, const char *name)
{
    struct MHD_Response *response;
    struct stat status;
    int fd = open_web_file(name, &status);

    if (fd < 0)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "the pages have no file '%.200s'", name);
    response = MHD_create_response_from_fd64((uint64_t)status.st_size, fd);
    if (!response)
        close(fd);
    return request_answer(request, MHD_HTTP_OK, response, content_type_of(name));
}

/* Leads each link of the page back up to the site's root, which a proxy may have put anywhere. */
static int relocate_links(const char *page, const char *target, struct buffer *out)
{
    const char *path_end = target + strcspn(target, "?");
    int result = 0;

    for (const char *link; (link = strstr(page, "\"static/")); page = link + 1) {
        result |= buffer_append(out, page, (size_t)(link + 1 - page));
        for (const char *at = target + 1; at < path_end; at++)
            result |= *at == '/' ? buffer_append(out, "../", strlen("../")) : 0;
    }
    return result | buffer_append(out, page, strlen(page));
}

int route_get_page(struct request *request)
{
    struct MHD_Response *response = NULL;
    struct buffer file = {0};
    struct buffer page = {0};
    struct stat status;
    int fd = open_web_file("index.html", &status);

    if (fd >= 0 && buffer_read_fd(&file, fd, (size_t)status.st_size) == 0 && file.data
        && relocate_links(file.data, request->target, &page) == 0)
        response = MHD_create_response_from_buffer(page.size, page.data, MHD_RESPMEM_MUST_COPY);
    close_if_open(fd);
    buffer_release(&file);
    buffer_release(&page);
    if (!response)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "the pages' index.html cannot be read");
    return request_answer(request, MHD_HTTP_OK, response, content_type_of("index.html"));
}

int route_get_static_file(struct request *request)
{
    return answer_with_file(request, request->rest);
}
