#include "common/site/config.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/config_value.h"

#define CONFIG_MAX_BYTES MIB
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define CLUSTER_SECTION "cluster"
#define BAD_SYNTAX "expected 'key = value' or '[section]'"
#define DAY_S 86400
#define CENTURY_DAYS 36500

#define KEY(group, field, ...)                                                                     \
    {                                                                                              \
        group, #field, offsetof(struct config, field), .kind = __VA_ARGS__                         \
    }
#define CLUSTER_KEY(field, ...)                                                                    \
    {                                                                                              \
        CLUSTER_SECTION, #field, offsetof(struct config_cluster, field), .kind = __VA_ARGS__       \
    }

static const struct config_key keys[] = {
    KEY("site", cluster, CONFIG_NAME, ""),
    KEY("site", url, CONFIG_URL, ""),
    KEY("site", public_url, CONFIG_URL, ""),
    KEY("site", server_user, CONFIG_TEXT, "siteprof"),
    KEY("site", munge_socket, CONFIG_FILE, ""),
    KEY("site", ca_file, CONFIG_FILE, ""),
    KEY("site", allow_plain_http, CONFIG_SWITCH, "no"),
    KEY("site", rules_file, CONFIG_FILE, ""),

    KEY("node", enabled, CONFIG_SWITCH, "yes"),
    KEY("node", default_partitions, CONFIG_LIST, ""),
    KEY("node", exclude_partitions, CONFIG_LIST, ""),
    KEY("node", exclude_users, CONFIG_LIST, ""),
    KEY("node", runtime_dir, CONFIG_FOLDER, "/run/siteprof"),
    KEY("node", spool_dir, CONFIG_FOLDER, "/var/spool/siteprof"),
    KEY("node", spool_max_mib, CONFIG_NUMBER, "1024", 1, 1048576),
    KEY("node", sampling, CONFIG_SAMPLING, "auto"),
    KEY("node", rate_hz, CONFIG_NUMBER, "100", 1, LIMIT_RATE_HZ),
    KEY("node", overhead_budget_pct, CONFIG_PERCENT, "1"),
    KEY("node", snapshot_interval_s, CONFIG_NUMBER, "300", 1, DAY_S),
    KEY("node", report_wait_s, CONFIG_NUMBER, "5", 0, 60),
    KEY("node", exclude, CONFIG_LIST, ""),
    KEY("node", debug_dirs, CONFIG_FOLDERS, "/usr/lib/debug"),
    KEY("node", counters, CONFIG_LIST, ""),
    KEY("node", gpus, CONFIG_SWITCH, "yes"),

    KEY("server", listen, CONFIG_ADDRESS, "127.0.0.1:8750"),
    KEY("server", tls_cert_file, CONFIG_FILE, ""),
    KEY("server", tls_key_file, CONFIG_FILE, ""),
    KEY("server", database, CONFIG_TEXT, "dbname=siteprof"),
    KEY("server", replica_database, CONFIG_TEXT, ""),
    KEY("server", query_timeout_s, CONFIG_NUMBER, "20", 1, 3600),
    KEY("server", keep_uploads_days, CONFIG_NUMBER, "0", 0, CENTURY_DAYS),
    KEY("server", keep_jobs_days, CONFIG_NUMBER, "0", 0, CENTURY_DAYS),
    KEY("server", max_connections, CONFIG_NUMBER, "2000", 16, 50000),
    KEY("server", managers, CONFIG_PAIRS, ""),
    KEY("server", trust_coordinators, CONFIG_SWITCH, "no"),
    KEY("server", proxy_socket, CONFIG_FILE, ""),
    KEY("server", proxy_users, CONFIG_LIST, ""),
    KEY("server", proxy_user_header, CONFIG_NAME, "X-Remote-User"),
    KEY("server", proxy_secret_file, CONFIG_FILE, ""),
    KEY("server", login_lifetime_s, CONFIG_NUMBER, "3600", 1, DAY_S),
    KEY("server", staff, CONFIG_LIST, "root"),
    KEY("server", upload_users, CONFIG_LIST, "root"),
    KEY("server", link_secret_file, CONFIG_FILE, ""),
    KEY("server", link_access, CONFIG_LINK_ACCESS, "none"),
    KEY("server", link_lifetime_s, CONFIG_NUMBER, "604800", 1, 366 * DAY_S),
    KEY("server", ask_slurm, CONFIG_SWITCH, "yes"),
    KEY("server", slurm_conf, CONFIG_FILE, ""),

    CLUSTER_KEY(munge_socket, CONFIG_FILE, ""),
    CLUSTER_KEY(slurm_conf, CONFIG_FILE, ""),
    CLUSTER_KEY(managers, CONFIG_PAIRS, ""),
};

#define KEY_COUNT (sizeof keys / sizeof keys[0])

struct parser {
    struct config *config;
    bool for_client;
    char *rest; /* of the file */
    char *line; /* the present one, whole */
    int line_number;
    const char *section;
    void *owner; /* of the section's fields */
    int set_on_line[KEY_COUNT];
    int failed_line;
    struct error failure;
};

static bool is_cluster_key(const struct config_key *key)
{
    return strcmp(key->section, CLUSTER_SECTION) == 0;
}

static int set_defaults(void *owner, bool of_cluster, struct error *err)
{
    for (const struct config_key *key = keys; key < keys + KEY_COUNT; key++)
        if (is_cluster_key(key) == of_cluster
            && config_value_set(key, owner, key->fallback, err) < 0)
            return error_set(err, "out of memory for the config");
    return 0;
}

static void release_values(void *owner, bool of_cluster)
{
    for (const struct config_key *key = keys; key < keys + KEY_COUNT; key++)
        if (is_cluster_key(key) == of_cluster)
            config_value_release(key, owner);
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static void drop_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if (strchr("#;", *at) && (at == line || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

static char *unquote(char *text)
{
    size_t length = strlen(text);

    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static const struct config_key *find_key(const char *section, const char *name, struct error *err)
{
    const struct config_key *elsewhere = NULL;

    for (const struct config_key *key = keys; key < keys + KEY_COUNT; key++) {
        if (strcasecmp(key->name, name) != 0)
            continue;
        if (strcmp(key->section, section) == 0)
            return key;
        if (!elsewhere)
            elsewhere = key;
    }
    if (elsewhere)
        error_set(err, "%s belongs under [%s]", name, elsewhere->section);
    else
        error_set(err, "unknown key '%s'", name);
    return NULL;
}

static int open_cluster(struct parser *parser, const char *name, struct error *err)
{
    static const struct config_key name_key = CLUSTER_KEY(name, CONFIG_NAME, "");
    struct config *config = parser->config;
    struct config_cluster *list;

    if (!*name)
        return error_set(err, "this section needs a name, as in [cluster alpha]");
    for (size_t i = 0; i < config->other_cluster_count; i++)
        if (strcmp(config->other_clusters[i].name, name) == 0)
            return error_set(err, "there are two sections [cluster %s]", name);
    list = reallocarray(config->other_clusters, config->other_cluster_count + 1, sizeof *list);
    if (!list)
        return error_set(err, "out of memory for the config");
    config->other_clusters = list;
    parser->owner = memset(&list[config->other_cluster_count++], 0, sizeof *list);
    if (config_value_set(&name_key, parser->owner, name, err) < 0)
        return error_set(err, "a cluster's name must be %s", err->text);
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (is_cluster_key(&keys[i]))
            parser->set_on_line[i] = 0;
    return set_defaults(parser->owner, true, err);
}

static int open_section(struct parser *parser, char *heading, struct error *err)
{
    char *closing = strchr(heading, ']');
    const struct config_key *key = keys;
    const char *section;

    if (!closing || closing[1])
        return error_set(err, BAD_SYNTAX);
    *closing = '\0';
    heading = trim(heading + 1);
    section = strsep(&heading, " \t");
    while (key < keys + KEY_COUNT && strcasecmp(key->section, section) != 0)
        key++;
    if (key == keys + KEY_COUNT)
        return error_set(
            err, "unknown section [%s]: use [site], [node], [server] or [cluster NAME]", section);
    parser->section = key->section;
    parser->owner = parser->config;
    if (is_cluster_key(key))
        return open_cluster(parser, heading ? trim(heading) : "", err);
    return heading ? error_set(err, "the section [%s] takes no name", section) : 0;
}

/* inih would cut a long line, join an indented one to the line before, and hide an empty section.
 * So it gets each line trimmed, while values and headings come from our own, whole copy. */
static char *read_line(char *out, int size, void *data)
{
    struct parser *parser = data;
    char *line = parser->failed_line ? NULL : strsep(&parser->rest, "\n");

    if (!line)
        return NULL;
    drop_comment(line);
    parser->line = trim(line);
    parser->line_number++;
    snprintf(out, (size_t)size - 1, "%s", parser->line);
    if (out[0] == '[' && open_section(parser, parser->line, &parser->failure) < 0)
        parser->failed_line = parser->line_number;
    return out;
}

static bool is_unknown_server_key(const struct parser *parser, const char *name)
{
    for (const struct config_key *key = keys; key < keys + KEY_COUNT; key++)
        if (strcasecmp(key->name, name) == 0)
            return false;
    return strcmp(parser->section, "server") == 0 || strcmp(parser->section, CLUSTER_SECTION) == 0;
}

static int set_key(struct parser *parser, const char *name, struct error *err)
{
    const char *value = unquote(trim(strpbrk(parser->line, "=:") + 1));
    const struct config_key *key = find_key(parser->section, name, err);
    int *set_on_line;

    if (!key)
        return parser->for_client && is_unknown_server_key(parser, name) ? 0 : -1;
    set_on_line = &parser->set_on_line[key - keys];
    if (*set_on_line)
        return error_set(err, "%s is already set on line %d", name, *set_on_line);
    *set_on_line = parser->line_number;
    if (config_value_set(key, parser->owner, value, err) < 0)
        return error_set(err, "%s must be %s, not '%s'", name, err->text, value);
    return 0;
}

static int handle_key(void *data, const char *cut_section, const char *name, const char *cut_value)
{
    struct parser *parser = data;

    (void)cut_section;
    (void)cut_value;
    if (set_key(parser, name, &parser->failure) < 0)
        parser->failed_line = parser->line_number;
    return !parser->failed_line;
}

/* Leaves one '\n' at the end of each line, and only plain spaces, wherever the text came from. */
static void unify_white_space(char *text)
{
    for (char *at = text; (at = strstr(at, NO_BREAK_SPACE));)
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    for (char *at = strchr(text, '\r'); at; at = strchr(at + 1, '\r'))
        *at = at[strspn(at, "\r")] == '\n' ? ' ' : '\n';
}

static int parse(struct config *config, bool for_client, struct buffer *content, struct error *err)
{
    struct parser parser = {
        .config = config, .for_client = for_client, .rest = content->data, .section = ""};
    int bad_line;

    if (strlen(content->data) != content->size)
        return error_set(err, "%s is not plain text: save it as UTF-8", config->path);
    if (text_starts_with(parser.rest, BYTE_ORDER_MARK))
        parser.rest += strlen(BYTE_ORDER_MARK);
    unify_white_space(parser.rest);
    bad_line = ini_parse_stream(read_line, &parser, handle_key, &parser);
    if (bad_line == 0)
        bad_line = parser.failed_line;
    if (bad_line == 0)
        return 0;
    if (bad_line != parser.failed_line)
        error_set(&parser.failure, BAD_SYNTAX);
    text_make_printable(parser.failure.text, sizeof parser.failure.text);
    return error_set(err, "%s, line %d: %s", config->path, bad_line, parser.failure.text);
}

static int derive_values(struct config *config, struct error *err)
{
    char *copy;

    if (*config->public_url)
        return 0;
    copy = strdup(config->url);
    if (!copy)
        return error_set(err, "out of memory for the config");
    free(config->public_url);
    config->public_url = copy;
    return 0;
}

static struct config *config_create(const char *path, struct error *err)
{
    struct config *config = calloc(1, sizeof *config);

    if (config && (config->path = strdup(path)) && set_defaults(config, false, err) == 0)
        return config;
    config_destroy(config);
    error_set(err, "out of memory for the config");
    return NULL;
}

static const char *path_from_environment(void)
{
    const char *path = secure_getenv("SITEPROF_CONF");

    return path && *path ? path : NULL;
}

static struct config *load(const char *path, bool for_client, struct error *err)
{
    struct buffer content = {0};
    struct config *config;

    if (!path)
        path = path_from_environment();
    config = config_create(path ? path : CONFIG_DEFAULT_PATH, err);
    if (config
        && (buffer_read_file(&content, config->path, CONFIG_MAX_BYTES, err) < 0
            || parse(config, for_client, &content, err) < 0 || derive_values(config, err) < 0)) {
        config_destroy(config);
        config = NULL;
    }
    buffer_release(&content);
    return config;
}

struct config *config_load(const char *path, struct error *err)
{
    return load(path, false, err);
}

struct config *config_load_for_client(const char *path, struct error *err)
{
    return load(path, true, err);
}

struct config *config_load_or_defaults(struct error *err)
{
    if (!path_from_environment() && access(CONFIG_DEFAULT_PATH, F_OK) < 0 && errno == ENOENT)
        return config_create(CONFIG_DEFAULT_PATH, err);
    return config_load_for_client(NULL, err);
}

void config_destroy(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->other_cluster_count; i++) {
        release_values(&config->other_clusters[i], true);
        free(config->other_clusters[i].name);
    }
    release_values(config, false);
    free(config->other_clusters);
    free(config->path);
    free(config);
}
