/* What `siteprofd --help` prints, alone and for each command. The man pages are made from it. */
#ifndef SITEPROF_INGEST_HELP_H
#define SITEPROF_INGEST_HELP_H

extern const char help_overview[];
extern const char help_serve[];
extern const char help_migrate[];
extern const char help_doctor[];
extern const char help_delete_user[];

#endif
