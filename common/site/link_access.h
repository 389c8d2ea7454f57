/* What the secret in a report's link opens: the values of the config's link_access. */
#ifndef SITEPROF_COMMON_SITE_LINK_ACCESS_H
#define SITEPROF_COMMON_SITE_LINK_ACCESS_H

enum link_access {
    LINK_ACCESS_NONE, /* links carry no secret */
    LINK_ACCESS_JOB,
    LINK_ACCESS_USER,
};

#endif
