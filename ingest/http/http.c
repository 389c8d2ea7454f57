#include "ingest/http/http.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "ingest/api/routes.h"
#include "ingest/http/connections.h"
#include "ingest/http/intake.h"
#include "ingest/http/listener.h"
#include "ingest/json_memory.h"
#include "ingest/log.h"
#include "ingest/metrics.h"

#define CLOSING_CONNECTIONS 64 /* room for those that were dropped and have yet to close */
#define OTHER_DESCRIPTORS 256
#define THREAD_STACK_BYTES MIB
#define CONNECTION_IDLE_S 30
#define CONNECTION_MEMORY_BYTES (64 * KIB)
#define PEM_MAX_BYTES MIB

/* A refused body is still read, or its sender might miss the answer; but only so far. */
#define DISCARD_MAX_BYTES (2 * LIMIT_UPLOAD_BYTES)

#define BUSY "siteprofd is busy with other uploads: try again later"

/* One socket that we listen on. */
struct door {
    const struct server *server;
    bool for_proxy;
    struct MHD_Daemon *daemon;
};

struct http {
    struct door public;
    struct door proxy;
    struct connections connections;
    struct buffer certificate;
    struct buffer key;
};

/* The only moment at which the target can be had as it was sent. */
static void *request_create(void *data, const char *target, struct MHD_Connection *connection)
{
    const struct door *door = data;
    struct request *request = calloc(1, sizeof *request);

    if (!request || !(request->target = strdup(target))) {
        free(request);
        return NULL;
    }
    request->server = door->server;
    request->from_proxy = door->for_proxy;
    request->started_ms = deadline_in(0);
    request->connection = connection;
    return request;
}

static void release_body(struct request *request)
{
    if (request->body.size > 0)
        intake_remove(request->body.size);
    buffer_release(&request->body);
}

static void request_destroy(void *unused, struct MHD_Connection *connection, void **context,
                            enum MHD_RequestTerminationCode reason)
{
    struct request *request = *context;

    (void)unused;
    (void)connection;
    (void)reason;
    if (!request)
        return;
    if (request->response)
        MHD_destroy_response(request->response);
    credential_release(&request->asker.credential);
    buffer_release(&request->asker.accounts);
    buffer_release(&request->other_asker.accounts);
    release_body(request);
    free(request->target);
    free(request);
    *context = NULL;
}

static int check_size(struct request *request, uint64_t size)
{
    if (size > 0 && request->route->audience != AUDIENCE_NODES)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "this route takes no body");
    if (size > LIMIT_UPLOAD_BYTES)
        return request_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE,
                              "the profile is larger than %lu MiB", LIMIT_UPLOAD_BYTES / MIB);
    return 0;
}

static mhd_result send_answer(struct request *request)
{
    connections_mark(request->connection, CONNECTION_WAITING);
    release_body(request);
    if (!request->response)
        return MHD_NO;
    metrics_count_answer(request->status, deadline_in(0) - request->started_ms);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static int expect_body(struct request *request)
{
    if (request->route->audience != AUDIENCE_NODES)
        return 0;
    connections_mark(request->connection, CONNECTION_UPLOADING);
    return intake_await_room() ? 0 : request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, BUSY);
}

static mhd_result take_headers(struct request *request, const char *path)
{
    uint64_t announced = 0;

    text_to_number(request_header(request, "Content-Length"), UINT64_MAX, &announced);
    if (route_find(request, path) == 0 && access_admit(request, request->route->audience) == 0
        && check_size(request, announced) == 0 && expect_body(request) == 0)
        return MHD_YES;
    if (request_header(request, "Expect") || announced > DISCARD_MAX_BYTES)
        return send_answer(request);
    return MHD_YES;
}

static mhd_result take_body(struct request *request, const char *data, size_t size)
{
    request->received_bytes += size;
    if (request->status || check_size(request, request->received_bytes) < 0)
        return request->received_bytes > DISCARD_MAX_BYTES ? MHD_NO : MHD_YES;
    if (buffer_append(&request->body, data, size) < 0) {
        request_fail(request, &(struct error){"out of memory for an upload"});
        release_body(request);
    } else if (!intake_add(size)) {
        request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, BUSY);
        release_body(request);
    }
    return MHD_YES;
}

/* Called once for the headers, once for each piece of the body, and once at the end. */
static mhd_result advance(void *unused, struct MHD_Connection *connection, const char *path,
                          const char *method, const char *version, const char *data, size_t *unread,
                          void **context)
{
    struct request *request = *context;
    size_t size = *unread;

    (void)unused;
    (void)connection;
    (void)version;
    if (!request)
        return MHD_NO;
    if (!request->method) {
        json_memory_reset();
        request->method = method;
        return take_headers(request, path);
    }
    if (size > 0) {
        *unread = 0;
        return take_body(request, data, size);
    }
    connections_mark(connection, CONNECTION_WORKING);
    if (!request->status && access_confirm(request) == 0)
        route_run(request);
    return send_answer(request);
}

static int read_tls_files(struct http *http, const struct config *config, struct error *err)
{
    if (!*config->tls_cert_file && !*config->tls_key_file)
        return 0;
    if (!*config->tls_cert_file || !*config->tls_key_file)
        return error_set(err, "set both tls_cert_file and tls_key_file in %s", config->path);
    if (buffer_read_file(&http->certificate, config->tls_cert_file, PEM_MAX_BYTES, err) < 0)
        return -1;
    return buffer_read_file(&http->key, config->tls_key_file, PEM_MAX_BYTES, err);
}

/* A client takes a socket, and may take one of the pages' files. */
static unsigned connections_that_fit(unsigned wanted)
{
    struct rlimit files = {0};
    rlim_t fit;

    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    fit = files.rlim_max / 2 > OTHER_DESCRIPTORS ? (files.rlim_max - OTHER_DESCRIPTORS) / 2
                                                 : files.rlim_max / 4;
    if (fit >= wanted)
        return wanted;
    log_line("the limit on open files leaves room for only %u of max_connections", (unsigned)fit);
    return (unsigned)fit;
}

static int open_door(struct http *http, struct door *door, int listener, struct error *err)
{
    const struct config *config = door->server->config;
    bool tls = http->key.data && !door->for_proxy;
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, http->connections.most + CLOSING_CONNECTIONS, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connections_notice, &http->connections},
        {MHD_OPTION_CONNECTION_TIMEOUT, CONNECTION_IDLE_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_create, door},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_destroy, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, http->certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, http->key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };

    if (listener < 0)
        return -1;
    door->daemon = MHD_start_daemon(tls ? flags | MHD_USE_TLS : flags, 0, NULL, NULL, advance, NULL,
                                    MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (door->daemon)
        return 0;
    if (tls)
        return error_set(err,
                         "cannot start HTTPS: are %s and %s a certificate and its key, in PEM?",
                         config->tls_cert_file, config->tls_key_file);
    return error_set(err, "cannot start the HTTP server");
}

static int open_doors(struct http *http, const struct server *server, struct error *err)
{
    const struct config *config = server->config;

    http->public = (struct door){.server = server};
    http->proxy = (struct door){.server = server, .for_proxy = true};
    http->connections = (struct connections){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .most = connections_that_fit(config->max_connections),
    };
    if (open_door(http, &http->public, listener_open(config, err), err) < 0)
        return -1;
    if (!*config->proxy_socket)
        return 0;
    return open_door(http, &http->proxy, listener_open_for_proxy(config, err), err);
}

struct http *http_start(const struct server *server, struct error *err)
{
    struct http *http = calloc(1, sizeof *http);

    if (!http)
        error_set(err, "out of memory for the HTTP server");
    else if (read_tls_files(http, server->config, err) == 0 && open_doors(http, server, err) == 0)
        return http;
    http_stop(http);
    return NULL;
}

void http_stop(struct http *http)
{
    if (!http)
        return;
    if (http->public.daemon)
        MHD_stop_daemon(http->public.daemon);
    if (http->proxy.daemon)
        MHD_stop_daemon(http->proxy.daemon);
    buffer_release(&http->certificate);
    buffer_release(&http->key);
    free(http);
}
