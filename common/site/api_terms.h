/* What the command and the server must agree on about the API (docs/api.md). */
#ifndef SITEPROF_COMMON_SITE_API_TERMS_H
#define SITEPROF_COMMON_SITE_API_TERMS_H

#define API_MAX_ROWS 1000

#define HTTP_UNPROCESSABLE 422
#define HTTP_UNAVAILABLE 503

#endif
