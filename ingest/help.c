#include "ingest/help.h"

#include "common/site/config.h"

#define CONFIG_OPTION "  --config FILE  instead of $SITEPROF_CONF or " CONFIG_DEFAULT_PATH "\n"

const char help_overview[] =
    "siteprofd stores the profiles of Slurm jobs, and serves their reports.\n\n"
    "Usage: siteprofd [--config FILE] [COMMAND]\n\n"
    "  serve        store uploads and answer queries (the default)\n"
    "  migrate      create the database's schema, or bring it up to date\n"
    "  doctor       check this server, and say how to cure what is wrong\n"
    "  delete-user  delete for good all that is stored of a user\n\n" CONFIG_OPTION "\n"
    "Examples:\n"
    "  siteprofd migrate\n"
    "  siteprofd serve\n\n"
    "`siteprofd COMMAND --help` tells more, and `siteprofd --version` the release.\n";

const char help_serve[] =
    "Usage: siteprofd serve [--config FILE]\n\n"
    "Stores uploads and serves the API and the pages, until SIGTERM. Run it as server_user.\n"
    "It logs to stderr, and reads its config only at its start.\n\n" CONFIG_OPTION "\n"
    "Examples:\n"
    "  siteprofd serve\n"
    "  siteprofd serve --config /srv/siteprof/second.conf\n";

const char help_migrate[] =
    "Usage: siteprofd migrate [--config FILE]\n\n"
    "Creates the database's schema, or brings it up to this release, in one transaction.\n"
    "Repeating it does no harm. An older siteprofd refuses the newer schema.\n\n" CONFIG_OPTION "\n"
    "Examples:\n"
    "  runuser -u siteprof siteprofd migrate\n";

const char help_doctor[] =
    "Usage: siteprofd doctor [--config FILE] [CHECK...]\n\n"
    "Checks this server, and gives the cure for whatever is wrong. It changes nothing, and\n"
    "fails if a check does. Run it as server_user.\n\n" CONFIG_OPTION "\n"
    "Checks:\n"
    "  config    the config file can be read, and names a cluster and a server\n"
    "  user      this is server_user\n"
    "  munge     each cluster's munged gives credentials\n"
    "  database  PostgreSQL lets this user in\n"
    "  schema    the schema is this release's\n"
    "  clock     this machine's time is the database's\n"
    "  settings  the clusters, the rules and the links' key are sound\n"
    "  daemon    siteprofd answers at url\n"
    "  slurm     each cluster's squeue answers\n\n"
    "Examples:\n"
    "  runuser -u siteprof siteprofd doctor\n"
    "  siteprofd doctor database schema\n";

const char help_delete_user[] =
    "Usage: siteprofd delete-user [--config FILE] USER [CLUSTER]\n\n"
    "Deletes for good the jobs and the daily totals of a user, given by name or uid.\n"
    "CLUSTER is by default the one under [site].\n\n" CONFIG_OPTION "\n"
    "Examples:\n"
    "  siteprofd delete-user ada\n"
    "  siteprofd delete-user 1042 beta\n";
