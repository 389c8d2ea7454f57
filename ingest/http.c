#include "ingest/http.h"

#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "ingest/listener.h"
#include "ingest/routes.h"

#define CONNECTIONS_MAX 900 /* leaves room within the usual 1,024 descriptors */
#define CONNECTION_IDLE_S 30
#define CONNECTION_MEMORY_BYTES (128 * KIB)
#define PEM_MAX_BYTES MIB

/* A refused body is still read, or its sender might miss the answer; but only so far. */
#define DISCARD_MAX_BYTES (2 * LIMIT_UPLOAD_BYTES)

struct http {
    struct MHD_Daemon *daemon;
    struct buffer certificate;
    struct buffer key;
};

/* The only moment at which the target can be had as it was sent. */
static void *request_create(void *server, const char *target, struct MHD_Connection *connection)
{
    struct request *request = calloc(1, sizeof *request);

    if (!request || !(request->target = strdup(target))) {
        free(request);
        return NULL;
    }
    request->server = server;
    request->connection = connection;
    return request;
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
    buffer_release(&request->body);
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

static enum MHD_Result send_answer(struct request *request)
{
    if (!request->response)
        return MHD_NO;
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result take_headers(struct request *request, const char *path)
{
    uint64_t announced = 0;

    text_to_number(request_header(request, "Content-Length"), UINT64_MAX, &announced);
    if (route_find(request, path) == 0 && access_admit(request, request->route->audience) == 0
        && check_size(request, announced) == 0)
        return MHD_YES;
    if (request_header(request, "Expect") || announced > DISCARD_MAX_BYTES)
        return send_answer(request);
    return MHD_YES;
}

static enum MHD_Result take_body(struct request *request, const char *data, size_t size)
{
    request->received_bytes += size;
    if (request->status || check_size(request, request->received_bytes) < 0)
        return request->received_bytes > DISCARD_MAX_BYTES ? MHD_NO : MHD_YES;
    return buffer_append(&request->body, data, size) < 0 ? MHD_NO : MHD_YES;
}

/* Called once for the headers, once for each piece of the body, and once at the end. */
static enum MHD_Result advance(void *unused, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *data,
                               size_t *unread, void **context)
{
    struct request *request = *context;
    size_t size = *unread;

    (void)unused;
    (void)connection;
    (void)version;
    if (!request)
        return MHD_NO;
    if (!request->method) {
        request->method = method;
        return take_headers(request, path);
    }
    if (size > 0) {
        *unread = 0;
        return take_body(request, data, size);
    }
    if (!request->status && access_confirm(request, request->route->audience) == 0)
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

static int start_daemon(struct http *http, const struct server *server, int listener,
                        struct error *err)
{
    bool tls = http->key.data != NULL;
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, CONNECTION_IDLE_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_create, (void *)server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_destroy, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, http->certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, http->key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };

    http->daemon = MHD_start_daemon(tls ? flags | MHD_USE_TLS : flags, 0, NULL, NULL, advance, NULL,
                                    MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (http->daemon)
        return 0;
    if (tls)
        return error_set(err,
                         "cannot start HTTPS: are %s and %s a certificate and its key, in PEM?",
                         server->config->tls_cert_file, server->config->tls_key_file);
    return error_set(err, "cannot start the HTTP server");
}

struct http *http_start(const struct server *server, struct error *err)
{
    struct http *http = calloc(1, sizeof *http);
    int listener;

    if (!http)
        error_set(err, "out of memory for the HTTP server");
    else if (read_tls_files(http, server->config, err) == 0
             && (listener = listener_open(server->config, err)) >= 0
             && start_daemon(http, server, listener, err) == 0)
        return http;
    http_stop(http);
    return NULL;
}

void http_stop(struct http *http)
{
    if (!http)
        return;
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    buffer_release(&http->certificate);
    buffer_release(&http->key);
    free(http);
}
