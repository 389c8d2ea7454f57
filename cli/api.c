#include "cli/api.h"

#include <curl/curl.h>
#include <string.h>

#include "analysis/report/report.h"
#include "common/base/progress.h"
#include "common/site/answer.h"

static int add_to_target(struct api *api, const char *text, struct error *err)
{
    if (!text || buffer_append(&api->target, text, strlen(text)) < 0)
        return error_set(err, "out of memory for a request");
    return 0;
}

int api_open(struct api *api, const char *path, struct error *err)
{
    return api_open_about(api, path, NULL, err);
}

int api_open_about(struct api *api, const char *path, const char *cluster, struct error *err)
{
    *api = (struct api){.config = config_load_for_client(NULL, err)};
    if (!api->config)
        return -1;
    api->client = client_create(api->config, err);
    if (!api->client || add_to_target(api, path, err) < 0)
        return -1;
    return api_add_parameter(api, "cluster", cluster ? cluster : api->config->cluster, err);
}

void api_close(struct api *api)
{
    client_destroy(api->client);
    config_destroy(api->config);
    buffer_release(&api->target);
}

int api_add_parameter(struct api *api, const char *name, const char *value, struct error *err)
{
    char *escaped;
    int result = 0;

    if (!value || !*value)
        return 0;
    escaped = curl_easy_escape(NULL, value, 0);
    if (add_to_target(api, strchr(api->target.data, '?') ? "&" : "?", err) < 0
        || add_to_target(api, name, err) < 0 || add_to_target(api, "=", err) < 0
        || add_to_target(api, escaped, err) < 0)
        result = -1;
    curl_free(escaped);
    return result;
}

int api_request(struct api *api, const struct buffer *body, int64_t deadline, struct reply *reply,
                struct error *err)
{
    int result;

    progress_show("waiting for %s", api->config->url);
    result = client_request(api->client, api->target.data, body, deadline, reply, err);
    progress_hide();
    return result;
}

json_t *api_get(struct api *api, const char *list, int64_t deadline, struct error *err)
{
    struct reply reply = {0};
    json_t *answer = NULL;

    if (api_request(api, NULL, deadline, &reply, err) == 0) {
        answer = json_loadb(reply.body.data, reply.body.size, 0, NULL);
        if (!json_is_array(answer_value(answer, list))) {
            json_decref(answer);
            answer = NULL;
            error_set(err, "%s does not answer as siteprofd does; check url in %s",
                      api->config->url, api->config->path);
        }
    }
    api->status = reply.status;
    api->retry_after_s = reply.retry_after_s;
    buffer_release(&reply.body);
    return answer;
}

void api_print_json(const json_t *json)
{
    json_dumpf(json, stdout, REPORT_JSON_FLAGS | JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
}
