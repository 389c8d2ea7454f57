#include "common/site/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/credential.h"

#define REPLY_MAX_BYTES (256 * MIB)
#define RETRY_AFTER_MAX_S 3600
#define DATE_HEADER "Date:"
#define RETRY_AFTER_HEADER "Retry-After:"

struct client {
    const struct config *config;
    CURLM *transfers; /* keeps the connection from one request to the next */
    CURL *curl;
    bool stuck; /* in a name look-up, which libcurl would wait for if it were called again */
    char failure[CURL_ERROR_SIZE];
};

static bool is_loopback_host(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static bool is_loopback_url(const char *url)
{
    CURLU *parts = curl_url();
    char *host = NULL;
    bool loopback = parts && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK
                    && curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK
                    && is_loopback_host(host);

    curl_free(host);
    curl_url_cleanup(parts);
    return loopback;
}

static int check_url(const struct config *config, struct error *err)
{
    if (!*config->url)
        return error_set(err, "no server is known: set url under [site] in %s", config->path);
    if (!text_starts_with(config->url, "https://") && !config->allow_plain_http
        && !is_loopback_url(config->url))
        return error_set(err, "%s is not encrypted: use https, or set allow_plain_http in %s",
                         config->url, config->path);
    return 0;
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    struct buffer *body = context;
    size_t bytes = size * count;

    if (body->size + bytes > REPLY_MAX_BYTES || buffer_append(body, data, bytes) < 0)
        return 0;
    return bytes;
}

/* The header holds seconds or a date. */
static unsigned read_retry_after(const char *value)
{
    char *end;
    long long seconds = strtoll(value, &end, 10);

    if (end == value)
        seconds = curl_getdate(value, NULL) - time(NULL);
    if (seconds < 0)
        return 0;
    return seconds > RETRY_AFTER_MAX_S ? RETRY_AFTER_MAX_S : (unsigned)seconds;
}

static size_t receive_header(char *data, size_t size, size_t count, void *context)
{
    struct reply *reply = context;
    char line[64];

    snprintf(line, sizeof line, "%.*s", (int)(size * count), data);
    if (strncasecmp(line, DATE_HEADER, strlen(DATE_HEADER)) == 0) {
        time_t date = curl_getdate(line + strlen(DATE_HEADER), NULL);

        reply->date_s = date > 0 ? date : 0;
    }
    if (strncasecmp(line, RETRY_AFTER_HEADER, strlen(RETRY_AFTER_HEADER)) == 0)
        reply->retry_after_s = read_retry_after(line + strlen(RETRY_AFTER_HEADER));
    return size * count;
}

/* libcurl verifies certificates and follows no redirect unless it is told otherwise. */
static void configure(struct client *client)
{
    CURL *curl = client->curl;

    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* whatever the environment names */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L); /* the credential names it */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "siteprof/" SITEPROF_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->failure);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
    if (*client->config->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, client->config->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

struct client *client_create(const struct config *config, struct error *err)
{
    struct client *client;

    if (check_url(config, err) < 0)
        return NULL;
    client = calloc(1, sizeof *client);
    if (client) {
        client->curl = curl_easy_init();
        client->transfers = curl_multi_init();
    }
    if (!client || !client->curl || !client->transfers) {
        client_destroy(client);
        error_set(err, "cannot start libcurl");
        return NULL;
    }
    client->config = config;
    configure(client);
    return client;
}

void client_destroy(struct client *client)
{
    if (client && !client->stuck) {
        curl_easy_cleanup(client->curl);
        curl_multi_cleanup(client->transfers);
    }
    free(client);
}

static struct curl_slist *headers_create(const char *proof, bool has_body)
{
    struct curl_slist *headers = curl_slist_append(NULL, proof);

    if (headers && has_body
        && !curl_slist_append(headers, "Content-Type: application/x-protobuf")) {
        curl_slist_free_all(headers);
        return NULL;
    }
    return headers;
}

static void set_body(CURL *curl, const struct buffer *body)
{
    if (!body) {
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
        return;
    }
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->data ? body->data : "");
}

static CURLcode await_transfer(CURLM *transfers, int64_t deadline)
{
    /* With no descriptor at all, libcurl would return at once instead of waiting. */
    struct curl_waitfd none = {.fd = -1};
    const CURLMsg *outcome;
    int count;

    while (curl_multi_perform(transfers, &count) == CURLM_OK && count > 0) {
        if (deadline_left_ms(deadline) == 0)
            return CURLE_OPERATION_TIMEDOUT;
        curl_multi_wait(transfers, &none, 1, deadline_left_ms(deadline), NULL);
    }
    outcome = curl_multi_info_read(transfers, &count);
    return outcome ? outcome->data.result : CURLE_OUT_OF_MEMORY;
}

/* libcurl's own timeout waits for a name look-up to end, however long a dead name server takes. So
 * we keep the deadline, and leave such a transfer behind. */
static CURLcode perform(struct client *client, int64_t deadline)
{
    double look_up_s = 0;
    CURLcode code;

    if (curl_multi_add_handle(client->transfers, client->curl) != CURLM_OK)
        return CURLE_OUT_OF_MEMORY;
    code = await_transfer(client->transfers, deadline);
    curl_easy_getinfo(client->curl, CURLINFO_NAMELOOKUP_TIME, &look_up_s);
    client->stuck = code == CURLE_OPERATION_TIMEDOUT && look_up_s == 0;
    if (!client->stuck)
        curl_multi_remove_handle(client->transfers, client->curl);
    return code;
}

static CURLcode transfer(struct client *client, const struct credential_request *request,
                         const char *proof, int64_t deadline, struct reply *reply)
{
    struct curl_slist *headers = headers_create(proof, request->body != NULL);
    CURLcode code = CURLE_OUT_OF_MEMORY;
    char *url;

    client->failure[0] = '\0';
    if (headers && asprintf(&url, "%s%s", client->config->url, request->target) >= 0) {
        set_body(client->curl, request->body);
        curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, &reply->body);
        curl_easy_setopt(client->curl, CURLOPT_HEADERDATA, reply);
        code = curl_easy_setopt(client->curl, CURLOPT_URL, url);
        if (code == CURLE_OK)
            code = perform(client, deadline);
        free(url);
    }
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return code;
}

static const char *describe_failure(struct client *client, CURLcode code)
{
    long os_error = 0;

    curl_easy_getinfo(client->curl, CURLINFO_OS_ERRNO, &os_error);
    if (code == CURLE_COULDNT_CONNECT && os_error != 0)
        return strerror((int)os_error);
    if (code == CURLE_OPERATION_TIMEDOUT)
        return client->stuck ? "its name was not resolved in time" : "no answer in time";
    if (code == CURLE_WRITE_ERROR)
        return "its answer is too large";
    text_make_printable(client->failure, sizeof client->failure);
    return *client->failure ? client->failure : curl_easy_strerror(code);
}

static int explain_refusal(const struct client *client, const struct reply *reply,
                           struct error *err)
{
    json_t *json = json_loadb(reply->body.data, reply->body.size, 0, NULL);
    const char *words = json_string_value(json_object_get(json, "error"));
    struct error refusal;

    if (words)
        error_set(&refusal, "%s", words);
    else
        error_set(&refusal, "%s answered with HTTP status %ld", client->config->url, reply->status);
    json_decref(json);
    text_make_printable(refusal.text, sizeof refusal.text);
    return error_set(err, "%s", refusal.text);
}

/* `proof` is a header's whole line. */
static int exchange(struct client *client, const struct credential_request *request,
                    const char *proof, int64_t deadline, struct reply *reply, struct error *err)
{
    CURLcode code = client->stuck ? CURLE_OPERATION_TIMEDOUT
                                  : transfer(client, request, proof, deadline, reply);

    if (code != CURLE_OK)
        return error_set(err, "cannot reach %s (%s)", client->config->url,
                         describe_failure(client, code));
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    return reply->status / 100 == 2 ? 0 : explain_refusal(client, reply, err);
}

int client_request(struct client *client, const char *path, const struct buffer *body,
                   int64_t deadline, struct reply *reply, struct error *err)
{
    struct credential_request request = {body ? "POST" : "GET", path, body};
    char *credential = credential_create(client->config, &request, deadline, err);
    char *proof;
    int result;

    *reply = (struct reply){0};
    if (!credential)
        return -1;
    result = asprintf(&proof, "Authorization: " CREDENTIAL_SCHEME "%s", credential);
    free(credential);
    if (result < 0)
        return error_set(err, "out of memory for a request");
    result = exchange(client, &request, proof, deadline, reply, err);
    free(proof);
    return result;
}

int client_get_with_header(struct client *client, const char *path, const char *header,
                           int64_t deadline, struct reply *reply, struct error *err)
{
    *reply = (struct reply){0};
    return exchange(client, &(struct credential_request){"GET", path, NULL}, header, deadline,
                    reply, err);
}
