/* libmicrohttpd, with the names that its release 0.9.59 of RHEL 8 lacks. */
#ifndef SITEPROF_INGEST_HTTP_MICROHTTPD_H
#define SITEPROF_INGEST_HTTP_MICROHTTPD_H

#include <microhttpd.h>

#if MHD_VERSION >= 0x00097002
typedef enum MHD_Result mhd_result;
#else
typedef int mhd_result;
#endif

#ifndef MHD_HTTP_CONTENT_TOO_LARGE
#define MHD_HTTP_CONTENT_TOO_LARGE 413
#endif

#endif
