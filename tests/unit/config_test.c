/* The config file as people really write it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/site/config.h"

static struct config *load_with(struct config *(*loader)(const char *, struct error *),
                                const char *bytes, size_t size, struct error *err)
{
    int fd = memfd_create("config", 0);
    struct config *config;
    char path[32];

    assert_int_equal(write_all(fd, bytes, size), 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    config = loader(path, err);
    close(fd);
    return config;
}

static struct config *load_bytes(const char *bytes, size_t size, struct error *err)
{
    return load_with(config_load, bytes, size, err);
}

static struct config *load(const char *text)
{
    struct error err;
    struct config *config = load_bytes(text, strlen(text), &err);

    if (!config)
        fail_msg("%s", err.text);
    return config;
}

static void test_defaults(void **state)
{
    struct config *config = load("");

    (void)state;
    assert_string_equal(config->url, "");
    assert_string_equal(config->server_user, "siteprof");
    assert_string_equal(config->runtime_dir, "/run/siteprof");
    assert_int_equal(config->rate_hz, 100);
    assert_true(config->overhead_budget_pct == 1);
    assert_false(config->allow_plain_http);
    assert_int_equal(config->link_access, LINK_ACCESS_NONE);
    config_destroy(config);
}

static void test_spellings_that_mean_the_same(void **state)
{
    static const char *const texts[] = {
        "[site]\nurl = https://a.example\n[node]\nrate_hz = 7\nexclude = x,y z\n",
        "\xef\xbb\xbf[site]\r\nurl=https://a.example/\r\n[node]\r\nrate_hz=7\r\nexclude=x,y z",
        "[site]\rurl =\xc2\xa0https://a.example\r[node]\rrate_hz = 7\rexclude = x,y z\r",
        " [ Site ] \n\turl\t=  https://a.example \n\n[NODE]\n  Rate_Hz = 7\n  exclude = x , y z,\n",
        "; a\n[site] # b\nurl = \"https://a.example\"\n[node]\nrate_hz: 7 # c\nexclude='x,y z' ; d",
    };

    (void)state;
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        struct config *config = load(texts[i]);

        assert_string_equal(config->url, "https://a.example");
        assert_string_equal(config->public_url, "https://a.example");
        assert_int_equal(config->rate_hz, 7);
        assert_string_equal(config->exclude, "x,y z");
        config_destroy(config);
    }
}

static void test_long_lines_stay_whole(void **state)
{
    char filler[5000] = "";
    char text[3 * sizeof filler];
    struct config *config;

    (void)state;
    memset(filler, 'x', sizeof filler - 1);
    snprintf(text, sizeof text, "# %s\n[node]\nexclude = %s\nspool_dir = /s/%%n\n", filler, filler);
    config = load(text);
    assert_string_equal(config->exclude, filler);
    assert_string_equal(config->spool_dir, "/s/%n");
    config_destroy(config);
}

static void test_each_cluster_has_its_own_keys(void **state)
{
    struct config *config = load("[cluster a]\nmunge_socket = /a\n[cluster b]\n"
                                 "[cluster c]\nmunge_socket = /c\nslurm_conf = /c.conf\n");

    (void)state;
    assert_int_equal(config->other_cluster_count, 3);
    assert_string_equal(config->other_clusters[0].munge_socket, "/a");
    assert_string_equal(config->other_clusters[1].name, "b");
    assert_string_equal(config->other_clusters[1].munge_socket, "");
    assert_string_equal(config->other_clusters[2].slurm_conf, "/c.conf");
    assert_string_equal(config->munge_socket, "");
    config_destroy(config);
}

static void test_mistakes_are_refused_by_line(void **state)
{
    static const char *const cases[][2] = {
        {"[node]\n\nrate = 5", "line 3: unknown key 'rate'"},
        {"[site]\r\nrate_hz = 5", "line 2: rate_hz belongs under [node]"},
        {"url = https://a", "line 1: url belongs under [site]"},
        {"[nodes]\nrate_hz = 5", "line 1: unknown section [nodes]"},
        {"[node x]", "line 1: the section [node] takes no name"},
        {"[node] rate_hz = 5", "line 1: expected"},
        {"[node\nrate_hz = 5", "line 1: expected"},
        {"[node]\nrate_hz\nrate = 5", "line 2: expected"},
        {"[node]\nrate_hz = 5\nrate_hz = 6", "line 3: rate_hz is already set on line 2"},
        {"[node]\nrate_hz = 0", "line 2: rate_hz must be a whole number from 1 to 1000, not '0'"},
        {"[node]\nrate_hz = 1001", "from 1 to 1000"},
        {"[node]\nrate_hz = 100 Hz", "from 1 to 1000"},
        {"[node]\nrate_hz =", "from 1 to 1000"},
        {"[node]\noverhead_budget_pct = 0,5", "like 0.5"},
        {"[node]\noverhead_budget_pct = nan", "like 0.5"},
        {"[node]\nspool_dir = spool", "an absolute path"},
        {"[node]\nruntime_dir =", "an absolute path"},
        {"[node]\ndebug_dirs = /a:b", "absolute paths"},
        {"[site]\nurl = a.example", "like https://"},
        {"[site]\nallow_plain_http = maybe", "yes or no"},
        {"[site]\ncluster = a,b", "letters, digits"},
        {"[site]\ncluster = \033[2J", "not '?[2J'"},
        {"[server]\nlisten = 8750", "an address and a port"},
        {"[server]\nlink_access = all", "none, job or user"},
        {"[cluster]", "needs a name"},
        {"[cluster a]\n[cluster a]", "line 2: there are two sections [cluster a]"},
    };
    struct error err;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_null(load_bytes(cases[i][0], strlen(cases[i][0]), &err));
        if (!strstr(err.text, cases[i][1]))
            fail_msg("expected \"%s\" in \"%s\"", cases[i][1], err.text);
    }
    assert_null(load_bytes("\xff\xfe[\0s\0", 6, &err));
    assert_non_null(strstr(err.text, "save it as UTF-8"));
}

static void test_the_sample_shows_the_defaults(void **state)
{
    struct config *defaults = load("");
    struct buffer sample = {0};
    struct config *shown;
    struct error err;

    (void)state;
    assert_int_equal(buffer_read_file(&sample, "packaging/siteprof.conf", MIB, &err), 0);
    for (char *at = sample.data; (at = strstr(at, "\n#")); at++)
        if (at[2] != ' ')
            at[1] = ' ';
    shown = load(sample.data);
    assert_int_equal(shown->other_cluster_count, 1);
    assert_string_equal(shown->server_user, defaults->server_user);
    assert_string_equal(shown->runtime_dir, defaults->runtime_dir);
    assert_string_equal(shown->spool_dir, defaults->spool_dir);
    assert_string_equal(shown->listen, defaults->listen);
    assert_string_equal(shown->database, defaults->database);
    assert_string_equal(shown->staff, defaults->staff);
    assert_int_equal(shown->spool_max_mib, defaults->spool_max_mib);
    assert_int_equal(shown->snapshot_interval_s, defaults->snapshot_interval_s);
    assert_int_equal(shown->report_wait_s, defaults->report_wait_s);
    assert_int_equal(shown->link_lifetime_s, defaults->link_lifetime_s);
    config_destroy(shown);
    config_destroy(defaults);
    buffer_release(&sample);
}

static void test_a_named_file_must_exist(void **state)
{
    struct error err;

    (void)state;
    setenv("SITEPROF_CONF", "/no/such/file", 1);
    assert_null(config_load_or_defaults(&err));
    assert_non_null(strstr(err.text, "/no/such/file"));
}

static void test_a_client_passes_over_only_the_servers_unknown_keys(void **state)
{
    const char newer[] = "[server]\nnovelty = 1\n[cluster b]\nnovelty = 2\n[node]\nrate_hz = 5";
    const char misplaced[] = "[server]\nrate_hz = 5";
    const char mistyped[] = "[node]\nrate = 5";
    struct error err;
    struct config *config = load_with(config_load_for_client, newer, strlen(newer), &err);

    (void)state;
    assert_non_null(config);
    assert_int_equal(config->rate_hz, 5);
    config_destroy(config);
    assert_null(load_bytes(newer, strlen(newer), &err));
    assert_null(load_with(config_load_for_client, misplaced, strlen(misplaced), &err));
    assert_null(load_with(config_load_for_client, mistyped, strlen(mistyped), &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_defaults),
        cmocka_unit_test(test_spellings_that_mean_the_same),
        cmocka_unit_test(test_long_lines_stay_whole),
        cmocka_unit_test(test_each_cluster_has_its_own_keys),
        cmocka_unit_test(test_mistakes_are_refused_by_line),
        cmocka_unit_test(test_a_client_passes_over_only_the_servers_unknown_keys),
        cmocka_unit_test(test_the_sample_shows_the_defaults),
        cmocka_unit_test(test_a_named_file_must_exist),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
