/* The site's one config file, which nodes, the server and the CLI all read.
 * packaging/siteprof.conf describes every key. */
#ifndef SITEPROF_COMMON_SITE_CONFIG_H
#define SITEPROF_COMMON_SITE_CONFIG_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/error.h"
#include "common/inject/sampling.h"
#include "common/site/link_access.h"

#define CONFIG_DEFAULT_PATH "/etc/siteprof/siteprof.conf"

/* A [cluster NAME] section: one more cluster that the server serves. */
struct config_cluster {
    char *name;
    char *munge_socket;
    char *slurm_conf;
    char *managers;
};

/* A text that the file does not set, and that has no default, is "", never NULL. */
struct config {
    char *path;

    /* [site] */
    char *cluster;
    char *url;          /* where nodes and the CLI reach siteprofd; no trailing slash */
    char *public_url;   /* where browsers do; defaults to url */
    char *server_user;  /* who runs siteprofd, and alone may decode our credentials */
    char *munge_socket; /* "" for MUNGE's default */
    char *ca_file;
    bool allow_plain_http; /* beyond loopback */
    char *rules_file;      /* the site's additions to the rules that group functions */

    /* [node]; in the folders, %n stands for Slurm's name of the node */
    bool enabled;
    char *default_partitions; /* comma-separated, as are the next two */
    char *exclude_partitions;
    char *exclude_users;
    char *runtime_dir;
    char *spool_dir;
    unsigned spool_max_mib;
    enum sampling_way sampling;
    unsigned rate_hz;
    double overhead_budget_pct;
    unsigned snapshot_interval_s;
    unsigned report_wait_s;
    char *exclude;    /* names of programs not to sample, comma-separated */
    char *debug_dirs; /* where separate debug files lie, colon-separated */
    char *counters;   /* PAPI's events, comma-separated; "" for the defaults */
    bool gpus;

    /* [server] */
    char *listen; /* ADDRESS:PORT */
    char *tls_cert_file;
    char *tls_key_file;
    char *database;
    char *replica_database;
    unsigned query_timeout_s;
    unsigned keep_uploads_days; /* 0 for ever, as in the next */
    unsigned keep_jobs_days;
    unsigned max_connections;
    char *managers; /* ACCOUNT:USER and ACCOUNT:@GROUP, comma-separated */
    bool trust_coordinators;
    char *proxy_socket;
    char *proxy_users;
    char *proxy_user_header;
    char *proxy_secret_file;
    unsigned login_lifetime_s;
    char *staff;        /* users and @groups, comma-separated */
    char *upload_users; /* likewise */
    char *link_secret_file;
    enum link_access link_access;
    unsigned link_lifetime_s;
    bool ask_slurm;
    char *slurm_conf;

    struct config_cluster *other_clusters;
    size_t other_cluster_count;
};

/* Reads `path`, or with NULL $SITEPROF_CONF or else the default path. Refuses an unknown key or a
 * bad value, naming the line. */
struct config *config_load(const char *path, struct error *err);

/* The same, but passes over unknown keys in the server's sections. Nodes may share the file with a
 * newer server, and must not all stop profiling for its sake. */
struct config *config_load_for_client(const char *path, struct error *err);

/* For work that needs no site: like config_load_for_client(NULL), but with $SITEPROF_CONF unset and
 * no file at the default path it returns the defaults. */
struct config *config_load_or_defaults(struct error *err);

void config_destroy(struct config *config);

#endif
