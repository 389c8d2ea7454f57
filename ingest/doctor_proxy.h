/* The doctor's check that the site's proxy lets nobody in without a login. */
#ifndef SITEPROF_INGEST_DOCTOR_PROXY_H
#define SITEPROF_INGEST_DOCTOR_PROXY_H

#include "common/site/checkup.h"

enum verdict check_proxy(struct diagnosis *diagnosis);

#endif
