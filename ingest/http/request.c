#include "ingest/http/request.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "ingest/json_memory.h"
#include "ingest/json_text.h"
#include "ingest/log.h"

#define RETRY_AFTER_S "5"
#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "                   \
    "frame-ancestors 'none'"

int request_answer(struct request *request, unsigned status, struct MHD_Response *response,
                   const char *content_type)
{
    request->status = status;
    request->response = response;
    if (!response)
        return -1;
    MHD_add_response_header(response, "Content-Type", content_type);
    MHD_add_response_header(response, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Munge, Bearer");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", RETRY_AFTER_S);
    return 0;
}

/* Takes the reference. NULL for lack of memory. */
static struct MHD_Response *response_of(json_t *json)
{
    char *text = json_text(json);
    struct MHD_Response *response = NULL;

    json_decref(json);
    if (text && !json_memory_ran_out())
        response = MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE);
    if (!response)
        free(text);
    return response;
}

int request_answer_json(struct request *request, json_t *json)
{
    struct MHD_Response *response = response_of(json);

    if (!response)
        return request_fail(request, &(struct error){"out of memory for an answer"});
    return request_answer(request, MHD_HTTP_OK, response, "application/json");
}

int request_refuse(struct request *request, unsigned status, const char *format, ...)
{
    struct error refusal;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(refusal.text, sizeof refusal.text, format, arguments);
    va_end(arguments);
    text_make_printable(refusal.text, sizeof refusal.text);
    /* Nobody reads a node's answer, so the site must hear of it here. */
    if (request->asker.cluster && text_starts_with(request->target, "/api/v1/uploads")
        && status != MHD_HTTP_SERVICE_UNAVAILABLE)
        log_line("refused an upload from uid %u of %s: %s", request->asker.uid,
                 request->asker.cluster->name, refusal.text);
    json_memory_reset();
    request_answer(request, status, response_of(json_pack("{s:s}", "error", refusal.text)),
                   "application/json");
    return -1;
}

static bool is_lack_of_memory(const struct error *cause)
{
    return strstr(cause->text, "out of memory") || json_memory_ran_out();
}

const char *request_describe_failure(const struct error *cause)
{
    if (strstr(cause->text, DB_DISK_FULL))
        return "siteprofd cannot store anything, as " DB_DISK_FULL;
    if (strstr(cause->text, DB_READ_ONLY))
        return "siteprofd cannot work, as " DB_READ_ONLY;
    if (strstr(cause->text, DB_BUSY))
        return "siteprofd is busy";
    if (is_lack_of_memory(cause))
        return "the server is out of memory";
    return "siteprofd cannot use its database now";
}

int request_fail(struct request *request, const struct error *cause)
{
    log_line("%s %.200s: %s", request->method, request->target, cause->text);
    if (strcmp(cause->text, DB_TOO_SLOW) == 0)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                              DB_TOO_SLOW " (the limit on a question is %u s): ask for less, or "
                                          "try again later",
                              request->server->config->query_timeout_s);
    return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s: try again later",
                          request_describe_failure(cause));
}

int request_not_found(struct request *request, const struct error *cause)
{
    if (is_lack_of_memory(cause))
        return request_fail(request, cause);
    return request_refuse(request, MHD_HTTP_NOT_FOUND, "%s", cause->text);
}

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

struct parameter_check {
    struct request *request;
    const char *const *names;
};

static bool is_printable(const char *text)
{
    char copy[LIMIT_TEXT_BYTES + 1];

    snprintf(copy, sizeof copy, "%s", text);
    text_make_printable(copy, sizeof copy);
    return strcmp(copy, text) == 0;
}

static mhd_result check_parameter(void *data, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    struct parameter_check *check = data;
    const char *const *known = check->names;

    (void)kind;
    while (*known && strcmp(*known, name) != 0)
        known++;
    if (!*known && *name)
        request_refuse(check->request, MHD_HTTP_BAD_REQUEST, "unknown parameter '%.64s'", name);
    else if (value && !is_printable(value))
        request_refuse(check->request, MHD_HTTP_BAD_REQUEST, "%s must be short, plain text", name);
    return check->request->status ? MHD_NO : MHD_YES;
}

int request_allow_parameters(struct request *request, const char *const names[])
{
    struct parameter_check check = {request, names};
    const char *query = strchr(request->target, '?');

    /* It would end a name or a value early, and unseen. */
    if (query && strstr(query, "%00"))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "parameters must be short, plain text");
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_parameter, &check);
    return request->status ? -1 : 0;
}

const char *request_text(const struct request *request, const char *name)
{
    const char *text =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);

    return text && *text ? text : NULL;
}

int request_number(struct request *request, const char *name, int64_t least, int64_t most,
                   int64_t *value)
{
    const char *text = request_text(request, name);
    uint64_t number;

    if (!text)
        return 0;
    if (!text_to_number(text, (uint64_t)most, &number) || (int64_t)number < least)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "%s must be a whole number from %" PRId64 " to %" PRId64
                              ", not '%.64s'",
                              name, least, most, text);
    *value = (int64_t)number;
    return 0;
}
