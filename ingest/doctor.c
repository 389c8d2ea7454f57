#include "ingest/doctor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/site/reach.h"
#include "ingest/auth/users.h"
#include "ingest/db/health.h"
#include "ingest/db/schema.h"
#include "ingest/doctor_proxy.h"
#include "ingest/log.h"
#include "ingest/server.h"
#include "ingest/slurm/command.h"
#include "sql.h"

static bool is_server_user(const struct diagnosis *diagnosis)
{
    return users_include(diagnosis->config->server_user, geteuid());
}

static enum verdict check_user(struct diagnosis *diagnosis)
{
    const char *user = diagnosis->config->server_user;

    if (is_server_user(diagnosis))
        return diagnose(diagnosis, VERDICT_OK, "this is server_user, %s", user);
    error_set(&diagnosis->cure, "run this as that user (runuser -u NAME siteprofd doctor)");
    return diagnose(diagnosis, VERDICT_FAILED, "server_user is %s, and this is uid %u", user,
                    geteuid());
}

/* Another user's attempt would say nothing about the daemon's. */
static PGconn *connect_as_daemon(struct diagnosis *diagnosis)
{
    if (!is_server_user(diagnosis))
        return NULL;
    return db_connect(diagnosis->config->database, true, &diagnosis->found);
}

static enum verdict check_release(struct diagnosis *diagnosis, PGconn *db)
{
    if (schema_check_server(db, &diagnosis->found) == 0)
        return diagnose(diagnosis, VERDICT_OK, "%s, on PostgreSQL %d", PQdb(db),
                        PQserverVersion(db) / 10000);
    error_set(&diagnosis->cure, "install a later one; on RHEL, `dnf module enable postgresql:15`");
    return VERDICT_FAILED;
}

static bool has_own_cure(struct diagnosis *diagnosis)
{
    bool full = strstr(diagnosis->found.text, DB_DISK_FULL);
    bool read_only = strstr(diagnosis->found.text, DB_READ_ONLY);

    if (full)
        error_set(&diagnosis->cure,
                  "make room on PostgreSQL's disk, and set keep_uploads_days in %s",
                  diagnosis->config->path);
    if (read_only)
        error_set(&diagnosis->cure,
                  "name the primary in database in %s, promote this standby, or turn "
                  "default_transaction_read_only off",
                  diagnosis->config->path);
    return full || read_only;
}

static enum verdict check_database(struct diagnosis *diagnosis)
{
    PGconn *db = connect_as_daemon(diagnosis);

    if (db) {
        enum verdict verdict = check_release(diagnosis, db);

        if (verdict == VERDICT_OK && health_check(db, &diagnosis->found) < 0) {
            has_own_cure(diagnosis);
            verdict = VERDICT_FAILED;
        }
        PQfinish(db);
        return verdict;
    }
    if (!is_server_user(diagnosis))
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs user");
    if (has_own_cure(diagnosis))
        return VERDICT_FAILED;
    if (db_is_away(diagnosis->config->database))
        error_set(&diagnosis->cure, "start PostgreSQL, or correct database in %s",
                  diagnosis->config->path);
    else
        error_set(&diagnosis->cure,
                  "as postgres, run `createuser NAME` and `createdb --owner=NAME --encoding=UTF8 "
                  "--template=template0 siteprof`, and let NAME in by pg_hba.conf");
    return VERDICT_FAILED;
}

static enum verdict check_schema(struct diagnosis *diagnosis)
{
    PGconn *db = connect_as_daemon(diagnosis);
    int result;

    if (!db)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs database");
    result = schema_check(db, &diagnosis->found);
    PQfinish(db);
    if (result == 0)
        return diagnose(diagnosis, VERDICT_OK, "version %d", sql_migration_count);
    if (result == SCHEMA_FOREIGN)
        error_set(&diagnosis->cure, "install the build that migrated this database, or restore a "
                                    "backup from before that");
    else
        error_set(&diagnosis->cure, "back the database up, run `siteprofd migrate` of the newest "
                                    "release, and restart siteprofd");
    return VERDICT_FAILED;
}

static enum verdict check_clock(struct diagnosis *diagnosis)
{
    PGconn *db = connect_as_daemon(diagnosis);
    int64_t before_s = time(NULL);
    PGresult *result = db ? db_query(db, sql_read_clock, NULL, &diagnosis->found) : NULL;
    enum verdict verdict =
        result ? diagnose_clock(diagnosis, "the database", before_s, db_number(result, 0, "now_s"))
               : diagnose(diagnosis, VERDICT_SKIPPED, "needs database");

    PQclear(result);
    PQfinish(db);
    return verdict;
}

/* All that the daemon does before it listens. */
static enum verdict check_settings(struct diagnosis *diagnosis)
{
    struct server *server;

    if (check_schema(diagnosis) != VERDICT_OK)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs schema");
    server = server_create(diagnosis->config, &diagnosis->found);
    if (!server) {
        error_set(&diagnosis->cure, "mend that, in %s or the file that it names",
                  diagnosis->config->path);
        return VERDICT_FAILED;
    }
    server_destroy(server);
    return diagnose(diagnosis, VERDICT_OK, "the clusters, the rules and the links' key are sound");
}

/* Gives the first cluster's verdict that is not ok. */
static enum verdict check_clusters(struct diagnosis *diagnosis,
                                   enum verdict (*check)(struct diagnosis *,
                                                         const struct cluster *))
{
    struct clusters clusters = {0};
    enum verdict verdict = VERDICT_OK;

    if (clusters_init(&clusters, diagnosis->config, &diagnosis->found) < 0)
        verdict = diagnose(diagnosis, VERDICT_SKIPPED, "needs settings");
    for (size_t i = 0; i < clusters.count && verdict == VERDICT_OK; i++) {
        verdict = check(diagnosis, &clusters.list[i]);
        if (verdict != VERDICT_OK)
            diagnose(diagnosis, verdict, "%s: %s", clusters.list[i].name, diagnosis->found.text);
    }
    clusters_release(&clusters);
    return verdict;
}

static enum verdict check_munge_of(struct diagnosis *diagnosis, const struct cluster *cluster)
{
    const struct config *whole = diagnosis->config;
    struct config with_socket = *whole;
    enum verdict verdict;

    with_socket.munge_socket = (char *)cluster->munge_socket;
    diagnosis->config = &with_socket;
    verdict = check_munge(diagnosis);
    diagnosis->config = whole;
    return verdict;
}

static enum verdict check_accounts_of(struct diagnosis *diagnosis, const struct cluster *cluster)
{
    static const char *const sacctmgr[] = {"sacctmgr", "--noheader", "show", "account", NULL};
    struct buffer output = {0};
    int result = command_run(sacctmgr, cluster->slurm_conf, deadline_in(CHECK_PATIENCE_MS), -1,
                             &output, &diagnosis->found);

    buffer_release(&output);
    if (result == 0)
        return diagnose(diagnosis, VERDICT_OK, "squeue and sacctmgr answer");
    error_set(&diagnosis->cure, "under PrivateData=accounts, make server_user a Slurm operator; "
                                "until sacctmgr answers, trust_coordinators has no effect");
    return VERDICT_WARNING;
}

static enum verdict check_slurm_of(struct diagnosis *diagnosis, const struct cluster *cluster)
{
    static const char *const squeue[] = {"squeue", "--noheader", "--me", NULL};
    struct buffer output = {0};
    int result = 0;

    if (cluster->slurm_conf)
        result = command_run(squeue, cluster->slurm_conf, deadline_in(CHECK_PATIENCE_MS), -1,
                             &output, &diagnosis->found);
    buffer_release(&output);
    if (result == 0 && cluster->slurm_conf && diagnosis->config->trust_coordinators)
        return check_accounts_of(diagnosis, cluster);
    if (result == 0)
        return diagnose(diagnosis, VERDICT_OK, "squeue answers");
    error_set(&diagnosis->cure, "install Slurm's commands and set slurm_conf, or set "
                                "\"ask_slurm = no\"; until then jobs lack account and final state");
    return VERDICT_WARNING;
}

static enum verdict check_each_munge(struct diagnosis *diagnosis)
{
    return check_clusters(diagnosis, check_munge_of);
}

static enum verdict check_each_slurm(struct diagnosis *diagnosis)
{
    if (!diagnosis->config->ask_slurm)
        return diagnose(diagnosis, VERDICT_SKIPPED, "turned off");
    return check_clusters(diagnosis, check_slurm_of);
}

static const struct check checks[] = {
    {"user", "this is server_user", check_user},
    {"munge", "each cluster's munged gives credentials", check_each_munge},
    {"database", "PostgreSQL is new enough, lets this user write, and has room", check_database},
    {"schema", "the schema is this release's", check_schema},
    {"clock", "this machine's time is the database's", check_clock},
    {"settings", "the clusters, the rules and the links' key are sound", check_settings},
    {"daemon", "siteprofd answers at url", check_daemon},
    {"proxy", "no forged header or wrong password gets past the proxy", check_proxy},
    {"slurm", "each cluster's squeue answers", check_each_slurm},
    {0},
};

struct command_word doctor_check_at(size_t index)
{
    return checkup_word_at(checks, index);
}

int doctor_run(const char *config_path, char **chosen)
{
    struct checkup checkup = {checks, chosen, config_path, .node = ""};
    const char *unknown = checkup_find_unknown(&checkup);

    if (unknown) {
        log_line("unknown check '%s'; see `siteprofd doctor --help`", unknown);
        return EXIT_USAGE;
    }
    return checkup_run(&checkup) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
